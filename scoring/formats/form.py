"""What the exported forms share: the words around each box, and the results that they show."""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.card import Card, Choice, Flag, Item, Numeric, Text, YesNo
from scoring.errors import BadInput
from scoring.formats.edition import ADAPTED, edition, origin
from scoring.numbers import show
from scoring.program import Program
from scoring.program.fields import Field, fields_of, picks_field, special_field
from scoring.program.tree import Chosen, Compare, Const, Filled, Node, Not, Ref, all_of, any_of


class Output(NamedTuple):
    """A number that a form shows once it is complete."""

    step: str
    label: str


def outputs(program: Program) -> list[Output]:
    card = program.card
    shown = [Output("total", f"Total ({span(program)})")]
    if (program.lowest, program.highest) != (0, 100):
        shown.append(Output("score", "Score on 0 to 100"))
    if card.risk:
        shown.append(Output("risk", f"{outcome_name(card)} (0 to 1)"))
    if card.estimate:
        shown.append(Output("estimate", outcome_name(card)))
    return shown


def span(program: Program) -> str:
    return f"{show(program.lowest)} to {show(program.highest)}"


def scale(program: Program) -> str:
    card = program.card
    return sentences(
        f"Totals run from {span(program)}, and higher is {card.higher_is}",
        f"Every case starts at {show(card.start)}" if card.start else "",
        "The sum is held within that range" if card.clamp else "",
    )


def outcome_name(card: Card) -> str:
    if card.risk:
        care = ", under current care" * card.risk.under_current_care
        return f"{'Chance' if card.risk.wanted else 'Risk'}: {card.risk.outcome}{care}"
    if card.estimate:
        return f"Estimate: {card.estimate.outcome}{f' ({card.estimate.unit})' if card.estimate.unit else ''}"
    return ""


def flag_text(flag: Flag) -> str:
    return sentences(f"Red flag: {flag.label}", flag.advice)


def sentences(*parts: str) -> str:
    return " ".join(part if part[-1] in ".!?:" else f"{part}." for part in parts if part)


def small_print(card: Card) -> list[tuple[str, str]]:
    """What a reader should know of the card, under headings."""
    about = card.about
    parts = {
        "Adapted": ADAPTED * card.adapted,
        "When to use": about.when_to_use,
        "Pitfalls": about.pitfalls,
        "Reading": about.reading,
        "Origin": origin(card),
        "Source": about.citation,
        "Terms": about.terms,
    }
    return [(heading, text) for heading, text in parts.items() if text]


def introduction(card: Card) -> str:
    return sentences(card.title, edition(card), ADAPTED * card.adapted, card.about.summary)


def field_label(field: Field) -> str:
    return field.item.label + {"answer": "", "unit": ": unit", "special": ": other answer"}[field.role]


def field_hint(field: Field) -> str:
    item = field.item
    if field.role == "special":
        return "Only in place of a number."
    if not isinstance(item, Numeric):
        return item.help
    if field.role == "unit":
        return f"Left blank, it is {item.unit}."
    return sentences(item.help, number_hint(item))


def number_hint(item: Numeric) -> str:
    """Such as "A whole number from 1 to 120 years"."""
    limits = (
        f" from {show(item.valid[0])} to {show(item.valid[1])}" if item.valid else " in" * bool(item.unit)
    )
    return f"A {'whole ' * item.whole}number{limits} {item.unit}".strip()


def option_points(item: Item) -> dict[str, float]:
    """Code -> points, for the answers that are picked and give any."""
    if not item.is_scored:
        return {}
    own = {level.code: level.points for level in item.levels} if isinstance(item, Choice) else {}
    if isinstance(item, YesNo):
        own = {"no": 0, "yes": item.points}
    own |= {each.code: each.points for each in item.counted_special}
    return {code: points or 0 for code, points in own.items()}


def needed_keys(program: Program) -> set[str]:
    """The items that a total waits for, where they apply."""
    items = (item for item in program.card.items if item.key in program.read_by_total)
    return {item.key for item in items if item.is_asked and not item.is_optional}


def required_fields(program: Program) -> set[str]:
    """A number that may give way to a special answer cannot be required."""
    return {key for key in needed_keys(program) if special_field(key) not in program.fields}


def refuse_text(card: Card, reason: str) -> None:
    """For a format that cannot search a text."""
    readers = [(item.label, item.conditions) for item in card.items]
    for label, conditions in [*readers, *((flag.label, (flag.when,)) for flag in card.flags)]:
        if any(leaf.test not in ("is", "number") for each in conditions for leaf in each.leaves()):
            raise BadInput(
                f"“{label}” is read from text, and {reason}. "
                "Make it a question that a person answers, or choose another format."
            )


def needs_all_answers(step: str) -> bool:
    """Whether a step, or the piece of one that a plan cut off, means nothing until the form is complete."""
    return step.partition("#")[0] in ("total", "score", "band", "risk", "estimate")


def form_steps(program: Program) -> dict[str, Node]:
    """The card's steps, and these that a form needs besides.

    wrong:K     item K applies, and holds something that cannot be scored
    withheld:K  item K applies, and its answer withholds the total
    in_band:N   the form is complete, and its total is in band N
    """
    steps = dict(program.steps)
    for item in program.card.items:
        if not item.is_asked or isinstance(item, Text):
            continue
        applies = Ref(f"applies:{item.key}") if item.when else None
        steps[f"wrong:{item.key}"] = all_of(applies, _unreadable(item))
        if codes := item.withholding_codes:
            steps[f"withheld:{item.key}"] = all_of(applies, Chosen(picks_field(item), codes))
    for position in range(len(program.card.bands)):
        steps[f"in_band:{position}"] = all_of(Ref("complete"), Compare("=", Ref("band"), Const(position)))
    return steps


def switches(steps: Iterable[str]) -> list[str]:
    """The steps that show or hide part of a form: a question, a band's advice or a red flag."""
    return [name for name in steps if name.startswith(("applies:", "in_band:", "flag:"))]


def _unreadable(item: Item) -> Node:
    faults = []
    for field in fields_of(item):
        codes = tuple(option.code for option in field.options)
        accepted = Chosen(field.name, codes) if codes else Ref(f"has:{item.key}")
        faults.append(all_of(Filled(field.name), Not(accepted)))
    return any_of(*faults)


def with_sections(card: Card) -> list[tuple[str, Item]]:
    """Each item, with the heading of the section that it opens, or ""."""
    before = ["", *(item.section for item in card.items)]
    return [
        (item.section * (item.section != last), item) for last, item in zip(before, card.items, strict=False)
    ]
