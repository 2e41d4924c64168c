#import "/house.typ": *
#show: report.with(title: data.title, kind: data.kind, subtitle: data.subtitle, footer: data.footer, size: 9pt)

#let bars(cell) = {
  let most = calc.max(1, ..cell.counts)
  grid(
    columns: (if most > 99 { 11pt } else { 8pt },) * cell.counts.len(), column-gutter: 1pt, row-gutter: 2pt,
    align: center + bottom, rows: (9pt, auto),
    ..cell.counts.enumerate().map(((at, count)) => rect(
      width: 100%, height: 0.4pt + 8.6pt * count / most, fill: if at in cell.marked { brand } else { edge.lighten(35%) },
    )),
    ..cell.counts.map(count => text(size: 5.5pt, fill: muted, str(count))),
  )
}

#let strip(cell) = box(width: 80pt, height: 7pt, {
  place(horizon, line(length: 100%, stroke: 0.5pt + rule))
  place(horizon, dx: 100% * cell.low, rect(width: 100% * (cell.high - cell.low), height: 7pt, fill: brand.lighten(75%)))
  for at in cell.ticks { place(horizon, dx: 100% * at, rect(width: 0.5pt, height: 5pt, fill: muted)) }
  place(horizon, dx: 100% * cell.centre - 2.2pt, circle(radius: 2.2pt, fill: brand, stroke: 0.5pt + white))
})

#let shown(part) = {
  if type(part) == str { part }
  else if part.type == "heading" { heading(level: part.level, part.text) }
  else if part.type == "text" { par(part.text) }
  else if part.type == "lead" { block(sticky: true, part.text) }
  else if part.type == "small" { block(small(part.text)) }
  else if part.type == "captioned" [#part.text \ #small(part.caption)]
  else if part.type == "indented" { pad(left: 10pt, text(fill: muted, part.text)) }
  else if part.type == "note" { note(tone: part.tone, part.text) }
  else if part.type == "chip" { chip(tone: part.tone, part.text) }
  else if part.type == "bars" { bars(part) }
  else if part.type == "strip" { strip(part) }
  else {
    listing(
      part.header, part.rows.map(row => row.map(shown)), numeric: part.numeric,
      columns: range(part.header.len()).map(at => if at in part.wide { 1fr } else { auto }),
    )
  }
}

#figures(data.figures)
#for part in data.blocks { shown(part) }
