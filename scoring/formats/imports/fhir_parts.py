"""The parts of a FHIR resource, read with a clear error where the JSON has another shape."""

from collections.abc import Iterator

from scoring.errors import BadInput
from scoring.formats.exports.fhir import Json
from scoring.formats.imports.formula import Unreadable, number_of

_WEIGHTS = (
    "/ordinalValue",
    "/itemWeight",
    "/questionnaire-ordinalValue",
    "/valueset-ordinalValue",
    "/iso21090-CO-value",
)


def objects(holder: Json, key: str) -> list[Json]:
    value = holder.get(key, [])
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise BadInput(f"This is not valid FHIR: “{key}” must be a list of objects.")
    return value


def object_at(holder: Json, key: str) -> Json:
    if not isinstance(value := holder.get(key, {}), dict):
        raise BadInput(f"This is not valid FHIR: “{key}” must be an object.")
    return value


def text_at(holder: Json, *keys: str) -> str:
    """The first of these that is given."""
    given = (holder[key] for key in keys if isinstance(holder.get(key), str | int | float))
    return next(filter(None, (str(value).strip() for value in given)), "")


def extensions(holder: Json, *endings: str) -> list[Json]:
    return [each for each in objects(holder, "extension") if text_at(each, "url").endswith(endings)]


def extension(holder: Json, *endings: str) -> Json:
    return next(iter(extensions(holder, *endings)), {})


def number_in(holder: Json) -> float | None:
    if not (text := text_at(holder, "valueDecimal", "valueInteger")):
        return None
    try:
        return number_of(text)
    except Unreadable:
        raise BadInput(f"“{text[:40]}” stands where this Questionnaire needs a number.") from None


def weight_of(*holders: Json) -> float | None:
    places = [each for holder in holders for each in extensions(holder, *_WEIGHTS)]
    places += [
        p for holder in holders for p in objects(holder, "property") if text_at(p, "code") == "itemWeight"
    ]
    return next((weight for weight in map(number_in, places) if weight is not None), None)


def answers_to(item: Json, resource: Json) -> Iterator[tuple[str, str, float | None]]:
    """Each answer's code, text and weight, from the item's options or a value set in the same file."""
    for option in objects(item, "answerOption") or objects(item, "option"):
        coding = object_at(option, "valueCoding")
        plain = text_at(option, "valueString", "valueInteger")
        code, text = text_at(coding, "code", "display") or plain, text_at(coding, "display", "code") or plain
        yield code, text, weight_of(option, coding)
    address = text_at(item, "answerValueSet") or text_at(object_at(item, "options"), "reference")
    contained = objects(resource, "contained")
    defined = {
        (text_at(system, "url"), text_at(concept, "code")): concept
        for system in contained
        for concept in objects(system, "concept")
    }
    for values in contained:
        if address and address in (f"#{text_at(values, 'id')}", text_at(values, "url")):
            listed = [
                (text_at(each, "system"), each)
                for each in objects(object_at(values, "expansion"), "contains")
            ]
            included = [
                (text_at(part, "system"), concept)
                for part in objects(object_at(values, "compose"), "include")
                for concept in objects(part, "concept")
                or [each for (url, _), each in defined.items() if url == text_at(part, "system")]
            ]
            for url, concept in listed or included:
                same = [
                    each for key, each in included if (key, each.get("code")) == (url, concept.get("code"))
                ]
                weight = weight_of(concept, *same, defined.get((url, text_at(concept, "code")), {}))
                yield text_at(concept, "code"), text_at(concept, "display", "code"), weight
