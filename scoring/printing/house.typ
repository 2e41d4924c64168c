// The house style of every PDF. Its colours are those of the site's theme.

#let data = json(bytes(sys.inputs.data))

#let ink = rgb("#16262b")
#let muted = rgb("#52646a")
#let rule = rgb("#dce3e4")
#let edge = rgb("#7c8d92")
#let paper = rgb("#f5f7f7")
#let brand = rgb("#0f6466")
#let brand-soft = rgb("#e4f2f1")
// Tone -> its strong and its soft colour. A tone always comes with words.
#let tones = (
  plain: (rgb("#0a4a4c"), brand-soft),
  good: (rgb("#17603a"), rgb("#e0f3e7")),
  watch: (rgb("#6f5200"), rgb("#fcf2cf")),
  poor: (rgb("#8c3f06"), rgb("#fde6d2")),
  bad: (rgb("#9c1c24"), rgb("#fce4e4")),
)

#let small(body) = text(size: 0.86em, fill: muted, body)

#let chip(body, tone: "plain") = box(
  fill: tones.at(tone).last(), radius: 1em, inset: (x: 0.6em), outset: (y: 0.3em),
  text(fill: tones.at(tone).first(), weight: 600, size: 0.92em, body),
)

#let note(body, tone: "plain", title: none) = block(
  width: 100%, fill: tones.at(tone).last(), stroke: (left: 2.5pt + tones.at(tone).first()),
  radius: (right: 4pt), inset: (x: 9pt, y: 7pt), above: 0.9em, below: 0.9em,
  [#if title != none [#text(weight: 600, fill: tones.at(tone).first(), title) ]#body],
)

// Key figures, each a dictionary of `label`, `value` and, if it has one, a `note`.
#let figures(entries, columns: auto) = grid(
  columns: (1fr,) * (if columns == auto { calc.clamp(entries.len(), 1, 4) } else { columns }),
  gutter: 6pt, fill: paper, inset: 9pt,
  ..entries.map(each => grid.cell(breakable: false, stack(
    spacing: 6pt,
    small(text(weight: 500, each.label)),
    text(size: 1.7em, weight: 700, tracking: -0.02em, number-width: "tabular", each.value),
    ..if each.at("note", default: "") not in ("", none) { (small(each.note),) },
  ))),
)

// A table whose heading repeats on each page. `numeric` lists the columns, from 0, that align right.
// By default the first column takes the spare width.
#let listing(header, rows, numeric: (), columns: auto) = {
  let count = header.len()
  show table.cell: it => if it.x in numeric { set text(number-width: "tabular"); it } else { it }
  table(
    columns: if columns == auto { (1fr,) + (auto,) * (count - 1) } else { columns },
    align: (x, y) => (if x in numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    stroke: (x, y) => (top: if y == 0 { none } else if y == 1 { 0.7pt + edge } else { 0.5pt + rule }),
    inset: (x, y) => (y: 4.5pt, left: if x == 0 { 0pt } else { 6pt }, right: if x == count - 1 { 0pt } else { 6pt }),
    table.header(..header.map(each => small(text(weight: 600, each)))),
    ..rows.flatten().map(each => [#each]),
  )
}

// Pairs of a label and a value.
#let facts(pairs) = grid(
  columns: (auto, 1fr), column-gutter: 14pt, row-gutter: 7pt,
  ..pairs.map(((label, value)) => (text(fill: muted, label), [#value])).flatten(),
)

#let chart(name, alt: none, caption: none, width: 100%) = block(breakable: false, width: 100%, {
  align(center, image("/" + name, width: width, alt: alt))
  if caption != none { block(above: 0.6em, small(caption)) }
})

// Use as `#show: report.with(title: data.title, ...)`. `kind` stands above the title, `footer` on every page.
#let report(title: "", kind: none, subtitle: none, footer: none, aside: none, size: 9.5pt, margin: 18mm, body) = {
  set document(title: title)
  // Fallback is off because it would reach fonts that draw a box for every character.
  set text(font: json(bytes(sys.inputs.fonts)), fallback: false, size: size, fill: ink, lang: "en", region: "GB")
  show raw: set text(font: ("DejaVu Sans Mono", ..json(bytes(sys.inputs.fonts))))
  set par(leading: 0.6em, spacing: 0.95em)
  set page(
    paper: "a4", margin: (x: margin, top: margin, bottom: margin + 4mm),
    background: place(top, rect(width: 100%, height: 2.2mm, fill: brand)),
    footer: context {
      set text(size: 7pt, fill: muted)
      grid(
        columns: (1fr, auto), column-gutter: 14pt, inset: (top: 5pt), stroke: (top: 0.5pt + rule),
        footer, [#text(weight: 700, fill: brand)[Weighin] #h(6pt) Page #counter(page).display("1 of 1", both: true)],
      )
    },
  )
  show heading.where(level: 1): set text(size: size * 1.3, weight: 700, tracking: -0.01em)
  show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
  show heading.where(level: 2): set text(size: size * 1.05, weight: 600)
  show heading.where(level: 2): set block(above: 1.2em, below: 0.6em)
  show link: set text(fill: brand)
  set list(marker: text(fill: brand)[•])

  block(below: 1.3em, grid(
    columns: (1fr, auto), column-gutter: if aside == none { 0pt } else { 14pt },
    stack(
      spacing: 8pt,
      ..if kind != none { (text(size: 0.8em, weight: 700, fill: brand, tracking: 0.06em, upper(kind)),) },
      text(size: 1.95em, weight: 700, tracking: -0.02em, title),
      ..if subtitle not in (none, "") { (text(fill: muted, subtitle),) },
    ),
    aside,
  ))
  body
}
