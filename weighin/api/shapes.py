"""What the API's areas share: strict bodies, errors and pages."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar

from django.core import signing
from django.db.models import QuerySet
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema

from accounts.refusals import Refused

T = TypeVar("T")


def _plain(answers: dict[str, Any]) -> dict[str, Any]:
    if nested := [name for name, value in answers.items() if isinstance(value, list | dict)]:
        raise ValueError(f"“{nested[0][:100]}” must be text, a number, true, false or null")
    return answers


_ANSWERS = {
    "type": "object",
    "description": "By item key: a code or label, true or false, a number, or a number and its unit as text.",
    "additionalProperties": {"type": ["string", "number", "boolean", "null"]},
}
Answers = Annotated[dict[str, Any], AfterValidator(_plain), WithJsonSchema(_ANSWERS)]
# A batch's answers are checked a column at a time, which is much faster than one by one.
UncheckedAnswers = Annotated[dict, WithJsonSchema(_ANSWERS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Error(BaseModel):
    detail: str


ERRORS = {frozenset({400, 401, 403, 404, 413, 422, 429}): Error}


class Paging(BaseModel):
    limit: int = Field(default=100, ge=1, le=1000)
    after: str = Field(default="", max_length=500, description="The `next` of the page before.")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Send it as `after` for the next page. Null on the last.")


def page_of(
    rows: QuerySet[Any], field: str, paging: Paging, describe: Callable[[Any], Any]
) -> dict[str, Any]:
    """Rows in rising order of `field`. Any page costs the same, and new rows shift none of them."""
    salt = f"api.{rows.model._meta.label}"
    if paging.after:
        try:
            value, key = signing.loads(paging.after, salt=salt)
        except signing.BadSignature:
            raise Refused("“after” must be the “next” of an earlier page of this list.") from None
        rows = rows.filter(**{f"{field}__gte": value}).exclude(**{field: value, "pk__lte": key})
    found = list(rows.order_by(field, "pk")[: paging.limit + 1])
    following = None
    if len(found) > paging.limit:
        last = found[paging.limit - 1]
        following = signing.dumps([str(getattr(last, field)), str(last.pk)], salt=salt)
    return {"items": [describe(row) for row in found[: paging.limit]], "next": following}
