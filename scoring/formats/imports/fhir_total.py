"""The usual ways of adding up weights in FHIRPath, respelt as a formula that `formula` can parse."""

import re
from collections.abc import Mapping

from scoring.formats.imports.formula import Formula, Parser, Unreadable

_LINK = r"\.where\(linkId='([^']*)'\)"
_ITEMS = r"(?:\.item|\.repeat\(item\)|\.descendants\(\))"
# The path to one question, through any groups.
_ITEM = rf"(?:{_ITEMS}(?:\.where\(linkId='[^']*'\))?){{0,20}}{_ITEMS}{_LINK}"
_WEIGHT_URL = r"'[^']*(?:ordinalValue|itemWeight)'"
_OF_EXTENSION = rf"\.extension(?:\.where\(url={_WEIGHT_URL}\)|\({_WEIGHT_URL}\))\.value(?:Decimal)?"
_CODING = r"\.answer\.value(?:Coding)?"
_WEIGHT = r"\.answer(?:\.value(?:Coding)?)?\.(?:weight|ordinal)\(\)"
_ONE_ANSWER = [
    rf"%questionnaire{_ITEM}\.answerOption\.where\(value(?:Coding)?\.code=%resource{_ITEM}{_CODING}\.code\){_OF_EXTENSION}",
    rf"(?:%resource)?{_ITEM}(?:{_WEIGHT}|{_CODING}{_OF_EXTENSION})",
]
_NUMBER = rf"%resource{_ITEM}\.answer\.value(?:Decimal|Integer)?(?![\w.])"
_ALL = rf"%resource({_ITEMS})(?:\.where\(((?:linkId!?='[^']*'(?:and |or )?)+)\))?{_WEIGHT}\.sum\(\)"
_MOST_LENGTH = 100_000


def read_expression(
    expression: str, variables: Mapping[str, str], weighted: Mapping[str, bool], links: list[str]
) -> Formula:
    """In the result, a question's field is its position in `links`.

    `weighted` holds the links of the questions that have weights, and whether each is outside any group.
    """

    def field(link: str) -> str:
        return f"[{links.index(link)}]" if link in links else "[unknown]"

    def one(found: re.Match[str]) -> str:
        return field(found[1]) if len(set(found.groups())) == 1 and found[1] in weighted else "[unknown]"

    def number(found: re.Match[str]) -> str:
        return "[unknown]" if found[1] in weighted else field(found[1])

    def every(found: re.Match[str]) -> str:
        counted = [link for link, on_top in weighted.items() if on_top or found[1] != ".item"]
        tests = re.findall(r"linkId(!?=)'([^']*)'(and|or)? ?", found[2] or "")
        signs, joins = {sign for sign, _, _ in tests}, {join for _, _, join in tests} - {""}
        if len(signs) > 1 or joins - {"or" if "=" in signs else "and"}:
            raise Unreadable
        named = {link for _, link, _ in tests}
        return f"({'+'.join(field(link) for link in counted if (link in named) == ('=' in signs)) or 0})"

    text = _written_out(_tight(expression), {name: _tight(value) for name, value in variables.items()})
    text = re.sub(_ALL, every, text)
    for pattern in _ONE_ANSWER:
        text = re.sub(pattern, one, text)
    text = re.sub(_NUMBER, number, text)
    text = re.sub(r"\((\[\w+\])\)\.exists\(\)|(\[\w+\])\.exists\(\)", r"(\1\2<>'')", text)
    return Parser(text.replace("{}", "''")).whole()


def _tight(text: str) -> str:
    """Without the spaces outside its strings, but for those that part two words."""
    return re.sub(r"('[^']*'|(?<=\w)\s(?=\w))|\s", r"\1", re.sub(r"('[^']*')|(\s)\s+", r"\1\2", text))


def _written_out(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        if (name := found[1]) not in variables:
            return found[0]
        return variables[name] if re.fullmatch(r"'[^']*'", variables[name]) else f"({variables[name]})"

    for _ in range(10):
        if (
            sum(len(variables.get(name, "")) for name in re.findall(r"%(\w+)", text)) + len(text)
            > _MOST_LENGTH
        ):
            raise Unreadable
        text = re.sub(r"%(\w+)", value, text)
    return text
