#import "/house.typ": *

#let margin = 14mm
#let tick = box(width: 1.05em, height: 1.05em, radius: 2pt, stroke: 0.7pt + ink, baseline: 0.17em)
#let blank(width) = box(width: width, height: 1.1em, baseline: 0.2em, stroke: (bottom: 0.6pt + edge))
#let points-box(body, strong: false) = box(
  width: 4em, height: if strong { 2.5em } else { 1.75em }, radius: 3pt,
  stroke: if strong { 1.4pt + brand } else { 0.6pt + edge }, align(center + horizon, body),
)

#let pick((label, points)) = grid(
  columns: (auto, auto), column-gutter: 0.4em,
  box(height: 0.73em, move(dy: -0.16em, tick)),
  [#label#if points != "" [~#box(
    fill: brand-soft, radius: 1em, inset: (x: 0.4em), outset: (y: 0.25em),
    text(fill: brand, weight: 700, size: 0.92em, points),
  )]],
)

// A few answers stand side by side, wrapping once if they must. More take as many columns as their widths allow.
#let picks(entries, room) = context {
  let gap = 0.8em.to-absolute()
  let cells = entries.map(pick)
  let count = cells.len()
  let widths = cells.map(each => measure(each).width + gap)
  let across = calc.clamp(calc.floor((room + gap) / calc.max(..widths)), 1, calc.max(count, 3))
  let columns = if across >= count { (1fr,) * across } else if widths.sum() < room {
    widths.map(width => width.pt() * 1fr)
  } else if count <= 4 and calc.max(..widths) * count < 1.7 * room { (1fr,) * count } else { (1fr,) * across }
  grid(columns: columns, column-gutter: gap, row-gutter: 0.85em, ..cells)
}

#let items(air) = context {
  let label-width = 48mm
  let room = 210mm - 2 * margin - label-width - 6em.to-absolute()
  let line(stroke, top, breakable: false, ..cells) = cells.pos().enumerate().map(((x, body)) => table.cell(
    breakable: breakable, stroke: (top: stroke), inset: (top: top, bottom: air, left: 0pt, right: if x < 2 { 0.8em } else { 0pt }), body,
  ))
  // A word too long for its column, such as a data set's column name, may break anywhere.
  show regex("[!-~\\p{Latin}\\p{Greek}\\p{Cyrillic}]{24,}"): it => it.text.clusters().map(box).join()
  let cells = ()
  for item in data.items {
    if item.section != "" {
      cells.push(table.cell(colspan: 3, fill: paper, inset: 0.5em, text(weight: 700, fill: brand, item.section)))
    }
    let rows = item.rows
    // An item stays on one page unless it might be taller than one.
    let long = repr(item).len() > 1500 or rows.any(row => row.picks.len() > 12)
    let answer = if item.write_in {
      [#blank(if item.rule == "" { 45% } else { 5em }) #h(0.6em) #item.rule]
    } else if rows.first().when == "" { picks(rows.remove(0).picks, room) } else {
      small[Use the first line that applies.]
    }
    cells += line(
      0.5pt + rule, air, breakable: long,
      [#text(weight: 600, item.label)#if item.unit != "" [ #box(text(fill: muted)[(#item.unit)])]],
      [#answer#if item.notes != "" { block(above: 0.7em, small(item.notes)) }],
      if item.scored { box(height: 0.73em, move(dy: -0.51em, points-box[])) },
    )
    for row in rows {
      cells += line(none, 0.15em, breakable: long, pad(left: 0.8em, small(row.when)), picks(row.picks, room), none)
    }
  }
  table(
    columns: (label-width, 1fr, 4em), stroke: none,
    table.header(..line(none, 0pt, ..("Item", "Tick one answer", align(center)[Points]).map(each => small(text(weight: 600, each))))),
    table.hline(stroke: 0.8pt + ink),
    ..if data.start != "" {
      line(0.5pt + rule, air, text(weight: 600)[Start], small[Every case begins with these points.], align(center, text(weight: 700, data.start)))
    },
    ..cells,
  )
}

#let total = block(breakable: false, above: 0pt, stroke: (top: 0.8pt + ink), inset: (top: 0.7em), grid(
  columns: (1fr, auto, auto), column-gutter: (3em, 0.8em), align: horizon,
  small(data.adding), text(size: 1.3em, weight: 700)[Total], points-box(strong: true)[],
))

#let part(title) = block(sticky: true, above: 1.2em, below: 0.6em, text(size: 1.1em, weight: 700, title))

#let bands = if data.bands.len() > 0 {
  part[What the total means]
  table(
    columns: (auto, auto, 1fr), stroke: (x: none, y: 1.5pt + white), inset: (x: 0.7em, y: 0.55em),
    fill: (_, y) => tones.at(data.bands.at(y).tone).last(),
    ..data.bands.map(band => (
      [#box(height: 0.73em, move(dy: -0.16em, tick)) #h(0.3em) #band.range],
      context {
        let label = text(weight: 700, fill: tones.at(band.tone).first(), band.label)
        block(width: calc.min(measure(label).width + 1pt, 55mm), label)
      },
      band.advice,
    )).flatten(),
  )
}

#let flags = for flag in data.flags {
  note(tone: "bad", title: [Red flag: #flag.label.])[#flag.advice \ #small[Whatever the total, if #flag.when.]]
}

#let outcome = if data.outcome != none {
  part(data.outcome.title)
  let pairs = data.outcome.pairs
  let longest = calc.max(..pairs.flatten().map(each => each.clusters().len()))
  let across = calc.ceil(pairs.len() / calc.ceil(pairs.len() / (if longest > 5 { 8 } else { 14 })))
  for some in pairs.chunks(across) {
    let spare = ([],) * (across - some.len())
    block(breakable: false, above: 0.4em, below: 0.4em, table(
      columns: (5em,) + (1fr,) * across, stroke: none, inset: (x: 0.3em, y: 0.45em),
      align: (x, _) => if x == 0 { left } else { center }, fill: (_, y) => if y == 0 { paper },
      small[Total], ..some.map(pair => text(weight: 700, pair.first())), ..spare,
      small(data.outcome.heading), ..some.map(pair => pair.last()), ..spare,
    ))
  }
  block(above: 0.5em, small(data.outcome.rule))
}

#let sheet(size, air) = {
  set text(size: size)
  if data.adapted != "" { note(tone: "watch", data.adapted) }
  block(below: 1.3em, grid(
    columns: (3fr, 2fr, 3fr), column-gutter: 1.4em,
    ..("Case", "Date and time", "Assessed by").map(label => [#small(label) #blank(1fr)]),
  ))
  items(air)
  total
  flags
  bands
  outcome
  block(above: 1.3em, {
    set text(size: 0.82em, fill: muted)
    set par(spacing: 0.75em, leading: 0.5em)
    for (title, body) in data.notes [#text(weight: 700, fill: ink, title + ".") #body.replace("\n\n", " ") #parbreak()]
  })
}

#show: report.with(
  title: data.title, subtitle: data.summary, footer: data.footer, margin: margin, size: 9pt,
  aside: chip(data.version, tone: if data.version == "Unpublished" { "watch" } else { "plain" }),
)

// The largest type at which the card fits one page. A card that cannot fit runs on at a comfortable size.
#context {
  let room = 297mm - margin - 4mm - here().position().y
  let fits(setting) = measure(sheet(..setting), width: 210mm - 2 * margin).height < room - 2mm
  let settings = ((9.5pt, 1.2em), (9pt, 1em), (9pt, 0.8em), (8.5pt, 0.75em), (8pt, 0.7em), (7.5pt, 0.65em), (7pt, 0.6em))
  let setting = if data.items.len() <= 40 { settings.find(fits) }
  sheet(..if setting == none { settings.at(2) } else { setting })
}
