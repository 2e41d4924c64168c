"""How a card was built, as blocks of a report and as a few lines for a terminal."""

from scoring.derivation.notes import in_units, summary
from scoring.derivation.run import Derivation
from scoring.validation import document as doc
from scoring.validation.document import Block, Section, counted, fixed, listed
from scoring.validation.study import Result

HELD_OUT = (
    "The cases were dealt into {folds} parts. Without each part in turn, the keywords, bands, items and "
    "points were all chosen again, and that card scored the part. Whatever you fixed by hand stayed fixed, "
    "so choices that you made after looking at these cases are not held out."
)


def how_built(derivation: Derivation) -> Section:
    result = derivation.result
    blocks = [*_notes(derivation), _size_chart(derivation), _alternatives(result), _set_aside(result)]
    return doc.section("derivation", "How it was built", blocks)


def terminal_summary(derivation: Derivation) -> str:
    result = derivation.result
    blocks: list[Block | None] = [*_notes(derivation)]
    if undecided := [each["column"] for each in result["reversals"] if not each["decided"]]:
        options = f'--accept-reversed "{undecided[0]}" or --prevent-reversed "{undecided[0]}"'
        blocks.append(doc.text(f"Decide on each reversed item, as with {options}."))
    if result["unknown"]:
        blocks.append(
            doc.text(f"{counted(result['unknown'], 'row')} had no known outcome and played no part.")
        )
    if result["coded"]:
        blocks.append(
            doc.text(f"Read as categories, not amounts: {listed(result['coded'], 20)}. See --number.")
        )
    rows = [(str(row["items"]), shown(row["accuracy"], result)) for row in result["by_size"]]
    blocks += [
        _set_aside(result),
        doc.table("", ["Items", measure(result)], rows, words=()),
        _alternatives(result),
    ]
    sections = [doc.section("derivation", "How it was built", blocks)]
    return doc.as_text(doc.document(derivation.card.title, counted(result["items"], "item"), sections))


def measure(result: Result) -> str:
    return "Held-out mean error" if result["method"] == "linear" else "Held-out AUC"


def shown(figure: float, result: Result) -> str:
    return in_units(figure) if result["method"] == "linear" else fixed(figure, 3)


def enough_items(result: Result) -> int:
    """The fewest items that come within 0.005 of the best AUC, or nearly reach the least error."""
    figures = [each["accuracy"] for each in result["by_size"]]
    low, high = min(figures), max(figures)
    if result["method"] == "linear":
        near = [each <= low + min(0.01 * low, 0.05 * (high - low)) for each in figures]
    else:
        near = [each >= high - 0.005 for each in figures]
    return result["by_size"][near.index(True)]["items"]


def _notes(derivation: Derivation) -> list[Block]:
    result = derivation.result
    return [
        doc.text(summary(result, derivation.plan)),
        *(doc.verdict("watch", words) for words in result["cautions"]),
        *(doc.text(each["text"]) for each in result["reversals"] if not each["on_card"]),
        *map(doc.text, result["remarks"]),
    ]


def _set_aside(result: Result) -> Block | None:
    rows = [(each["column"], each["reason"]) for each in result["set_aside"]]
    return doc.table("Columns set aside", ["Column", "Why"], rows, words=(0, 1)) if rows else None


def _size_chart(derivation: Derivation) -> Block | None:
    result = derivation.result
    if len(rows := result["by_size"]) < 2:
        return None
    sizes, figures = [row["items"] for row in rows], [row["accuracy"] for row in rows]
    own = {"x": [result["items"]], "y": [result["accuracy"]]}
    return doc.chart(
        "by_size",
        "Accuracy against the number of items",
        "; ".join(f"{counted(row['items'], 'item')}: {shown(row['accuracy'], result)}" for row in rows),
        {
            "x": {"label": "Items", "ticks": sizes[:: len(sizes) // 14 + 1]},
            "y": {"label": measure(result)},
            "series": [
                {
                    "kind": "line",
                    "label": "The best card of each size",
                    "x": sizes,
                    "y": figures,
                    "style": "main",
                },
                {"kind": "points", "label": "This card", **own, "style": "second"},
            ],
        },
        f"Among the sizes tried, little is gained beyond {counted(enough_items(result), 'item')}.",
        HELD_OUT.format(folds=result["folds"]),
    )


def difference(row: Result, best: Result) -> str:
    """How an alternative's items differ from those of the best fit."""
    added = [item for item in row["items"] if item not in best["items"]]
    gone = [item for item in best["items"] if item not in row["items"]]
    if added and gone:
        return f"{listed(added)} in place of {listed(gone)}"
    return f"With {listed(added)}" if added else f"Without {listed(gone)}" if gone else "The best fit"


def _alternatives(result: Result) -> Block | None:
    if len(rows := result["alternatives"]) < 2:
        return None
    return doc.table(
        "Nearly equal cards",
        ["Alternative", "Items", measure(result)],
        [[str(row["number"]), difference(row, rows[0]), fixed(row["accuracy"], 3)] for row in rows],
        "Choose by which items are easiest to collect and to defend. Small differences are mostly chance.",
        "The runners-up by fit to all the cases. Each figure is that of taking the same runner-up "
        "in every part.",
        words=(0, 1),
    )
