"""Rules and results as plain JSON data, so that a closed round can keep them unchanged."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


def freeze(value: object) -> dict[str, Any]:
    return _adapter(type(value)).dump_python(value, mode="json")


def thaw(kind: type[T], data: Any) -> T:
    return _adapter(kind).validate_python(data)
