"""Values as their JSON kin: None, bool, int, float, str, list and dict."""

import math
import numbers
import os
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from rackcast import _core
from rackcast._errors import Error, kind_of

Scalar = bool | int | float | str | None

# A list that is held many times over, or a range, can stand for more than memory holds.
MOST_VALUES = 10_000_000


class Place(NamedTuple):
    """Where a value stands. The entries of a list have its keys."""

    origin: str
    path: str = ""
    outer_key: str = ""
    key: str = ""

    def member(self, key: str) -> "Place":
        return Place(self.origin, f"{self.path}.{key}" if self.path else key, self.key, key)

    def entry(self, index: int) -> "Place":
        return Place(self.origin, f"{self.path}[{index}]", self.outer_key, self.key)

    def __str__(self) -> str:
        return f"{self.origin}{self.path or 'the dict'}"


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Imports nothing: a module that nobody has imported has no objects."""
    found = sys.modules.get(module)
    return found is not None and any(isinstance(value, getattr(found, name, ())) for name in classes)


def is_sequence(value: object) -> bool:
    if is_instance(value, "numpy", "ndarray"):
        return getattr(value, "ndim", 0) > 0
    return isinstance(value, list | tuple | range) or is_instance(value, "pandas", "Series", "Index")


def plain_text(text: str, where: str) -> str:
    try:
        return str.encode(text).decode()
    except UnicodeEncodeError:
        raise Error(f"{where} is {text[:200]!a}, which is not valid Unicode") from None


def plain_scalar(value: object, where: str) -> Scalar:
    if value is None:
        return None
    if isinstance(value, str | os.PathLike):
        return plain_text(os.fsdecode(value), where)
    if isinstance(value, bool) or is_instance(value, "numpy", "bool_"):
        return bool(value)
    # NumPy counts a timedelta64 as an integer, in a unit of its own.
    if not isinstance(value, numbers.Real) or is_instance(value, "numpy", "timedelta64"):
        raise Error(f"{where} is {kind_of(value)}, which has no kin in JSON")
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
        return int(value)
    try:
        number = float(value)
    except OverflowError:
        raise Error(f"{where} is too large a number") from None
    if not math.isfinite(number):
        raise Error(f"{where} is {number}; it must be a finite number")
    return number


def too_large(place: Place) -> Error:
    return Error(f"{place} has more than {MOST_VALUES:,} values")


def check_extent(whole: object, place: Place) -> None:
    """Refuses a cycle, and what is too deep or too large, before anything is copied."""
    holders: set[int] = set()
    # By id and depth. It keeps each holder alive, so that no other gets its id.
    sizes: dict[tuple[int, int], tuple[int, object]] = {}

    def size_of(value: Any, place: Place) -> int:
        if isinstance(value, str | int | float) or not (isinstance(value, Mapping) or is_sequence(value)):
            return 1
        if id(value) in holders:
            raise Error(f"{place} holds itself")
        if len(holders) >= _core.DEEPEST_NESTING:
            raise Error(f"{str(place)[:100]}... is nested more than {_core.DEEPEST_NESTING} levels deep")
        if known := sizes.get((id(value), len(holders))):
            return known[0]
        if is_instance(value, "numpy", "ndarray") and value.size > MOST_VALUES:
            raise too_large(place)
        holders.add(id(value))
        size = 1 + len(value[:MOST_VALUES] if isinstance(value, range) else value)
        is_mapping = isinstance(value, Mapping)
        for key, item in value.items() if is_mapping else enumerate(value):
            size += size_of(item, place.member(plain_key(key, place)) if is_mapping else place.entry(key)) - 1
            if size > MOST_VALUES:
                raise too_large(place)
        holders.remove(id(value))
        sizes[id(value), len(holders)] = size, value
        return size

    size_of(whole, place)


class PlainCopier:
    def copy_whole(self, value: Any, place: Place) -> Any:
        check_extent(value, place)
        return self.copy(value, place)

    def copy(self, value: Any, place: Place) -> Any:
        if isinstance(value, Mapping):
            return {plain_key(key, place): self.copy_member(item, key, place) for key, item in value.items()}
        if is_sequence(value):
            return [self.copy(item, place.entry(index)) for index, item in enumerate(value)]
        return plain_scalar(value[()] if is_instance(value, "numpy", "ndarray") else value, str(place))

    def copy_member(self, value: Any, key: str, owner: Place) -> Any:
        return self.copy(value, owner.member(key))


def plain_key(key: object, owner: Place) -> str:
    if not isinstance(key, str):
        raise Error(f"{owner} has a key that is {kind_of(key)}; it must be a text")
    return plain_text(key, f"{owner} has a key that")


def plain_json(value: object, name: str) -> Any:
    return PlainCopier().copy_whole(value, Place("", name))
