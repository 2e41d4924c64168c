"""Rules and results as plain JSON data, so that a closed round can keep them unchanged."""

import functools
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def freeze(value: object) -> dict[str, Any]:
    return _adapter(type(value)).dump_python(value, mode="json")


def thaw(kind: type[T], data: Any) -> T:
    return _adapter(kind).validate_python(data)


@functools.cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
