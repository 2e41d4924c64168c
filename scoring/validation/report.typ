// Lays out a document (see document.py). The first section has the first page to itself.
#import "/house.typ": *

#show: report.with(title: data.title, subtitle: data.subtitle, footer: data.title)

#let explained(part, method: true) = {
  if part.meaning != "" { block(above: 0.7em, part.meaning) }
  if method and part.method != "" { block(above: 0.7em, small[Method: #part.method]) }
}

#let picture(part, method: true, width: 100%) = block(breakable: false, above: 1.3em, {
  if part.title != "" { heading(level: 2, part.title) }
  chart(part.key + ".svg", alt: part.alt, width: width)
  explained(part, method: method)
})

#let measures(entries) = table(
  columns: (9.5em, 11.5em, 1fr),
  stroke: (x, y) => (top: if y > 0 { 0.5pt + rule }),
  inset: (x, y) => (y: 6pt, right: 8pt, left: 0pt),
  ..entries.map(each => (
    text(weight: 600, each.label),
    [#text(size: 1.25em, weight: 700, each.value)#if each.interval != "" [ \ #small[95%: #each.interval]]],
    [#each.meaning#if each.method != "" [ \ #small[Method: #each.method]]],
  ).map(cell => table.cell(breakable: false, cell))).flatten(),
)

#let counts(part) = block(breakable: part.rows.len() > 12, above: 1.3em, {
  if part.title != "" { heading(level: 2, part.title) }
  let positions = range(part.columns.len())
  let longest(at) = calc.max(0, ..part.rows.map(row => row.at(at).len()))
  // The column with the most words takes the spare width.
  let roomy = positions.filter(at => not part.numeric.at(at)).sorted(key: longest).at(-1, default: 0)
  // A table of one band against another has a column for each band.
  let crowded = positions.len() > 8
  set text(size: 0.8em) if crowded
  listing(
    part.columns, part.rows,
    numeric: positions.filter(at => part.numeric.at(at)),
    columns: positions.map(at => if crowded or at == roomy { 1fr } else if longest(at) > 34 and not part.numeric.at(at) { 16em } else { auto }),
  )
  explained(part)
})

#for (position, section) in data.sections.enumerate() {
  if position == 1 { pagebreak() }
  heading(level: 1, section.title)
  let crowded = section.blocks.len() > 7
  for part in section.blocks {
    if part.type == "verdict" {
      note(title: part.label + ".", tone: part.tone, part.text)
    } else if part.type == "text" {
      if part.at("next_step", default: false) { note(text(weight: 600, part.text)) } else { par(part.text) }
    } else if part.type == "figures" {
      measures(part.figures)
    } else if part.type == "table" {
      counts(part)
    } else if part.type == "chart" {
      picture(part, method: position > 0, width: if position == 0 and crowded { 70% } else { 95% })
    } else if part.charts.len() == 1 {
      picture(part.charts.first(), method: position > 0, width: 60%)
    } else {
      block(breakable: false, above: 1.3em, grid(columns: (1fr, 1fr), column-gutter: 16pt, ..part.charts.map(picture)))
    }
  }
}
