"""Keyword arguments as values for a command's table of options, which declares and checks them all."""

import difflib
import json
import os
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from rackcast._errors import Error, kind_of
from rackcast._plain import is_sequence, plain_json, plain_scalar

# By the name of each option, the values that it was given. A value is a list of one text, or for an entry of a dict,
# of its key followed by its values.
OptionValues = dict[str, list[list[bytes]]]


def path_bytes(path: object, name: str) -> bytes:
    """Expands `~` to the user's home, as a shell would."""
    return os.path.expanduser(text_bytes(path, name))


def text_bytes(path: object, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"{name} is {kind_of(path)}; it must be a path")
    try:
        encoded = os.fsencode(path)
    except UnicodeEncodeError:
        raise Error(f"{name} is {path!a}, which is not valid Unicode") from None
    if b"\0" in encoded:
        raise Error(f"{name} is {path!a}; it may not hold a NUL")
    return encoded


def scalar_bytes(value: object, name: str) -> bytes:
    if isinstance(value, str | bytes | os.PathLike):
        return text_bytes(value, name)
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms".encode()
    if isinstance(value, date):
        return value.isoformat().encode()
    if isinstance(value, Mapping) or is_sequence(value):
        raise Error(f"{name} is {kind_of(value)}; it must be one number or text")
    scalar = plain_scalar(value, name)
    # A row of a frame has floats for its integers, if another column has any.
    is_whole = isinstance(scalar, float) and scalar.is_integer() and abs(scalar) < 2**53
    return (f"{scalar:.0f}" if is_whole else json.dumps(scalar)).encode()


def setting_bytes(value: object, name: str) -> bytes:
    """A setting of a configuration may itself be a list or a dict, which is given in YAML's flow style."""
    if isinstance(value, Mapping) or is_sequence(value):
        return json.dumps(plain_json(value, name), ensure_ascii=False).encode()
    return scalar_bytes(value, name)


def dict_entries(given: object, name: str) -> list[list[bytes]]:
    """A list gives its key several values."""
    if not isinstance(given, Mapping):
        raise Error(f"{name} is {kind_of(given)}; it must be a dict")
    entries = []
    for key, value in given.items():
        if not isinstance(key, str):
            raise Error(f"each key of {name} must be a text")
        where = f"{name}[{key!a}]"
        values = plain_json(value, where) if is_sequence(value) else [value]
        if not values:
            raise Error(f"{where} is empty; it needs a value")
        entries.append([text_bytes(key, where), *(setting_bytes(each, where) for each in values)])
    return entries


def path_entries(given: Any, name: str) -> list[list[bytes]]:
    """One path, or a list of them."""
    if not is_sequence(given):
        return [[path_bytes(given, name)]]
    if len(given) == 0:
        raise Error(f"{name} is empty; it needs a path")
    return [[path_bytes(path, f"{name}[{index}]")] for index, path in enumerate(given)]


def values_of_kind(kind: str, value: object, keyword: str) -> list[list[bytes]]:
    if kind == "dict":
        return dict_entries(value, keyword)
    if kind == "list":
        return [
            [scalar_bytes(each, keyword)] for each in (plain_json(value, keyword) if is_sequence(value) else [value])
        ]
    if kind == "paths":
        return path_entries(value, keyword)
    if kind != "flag":
        return [[path_bytes(value, keyword) if kind == "path" else scalar_bytes(value, keyword)]]
    # Taking any value by its truth would make the text "false" true.
    is_set = plain_scalar(value, keyword)
    if is_set not in (True, False):
        raise Error(f"{keyword} is {is_set!r}; it must be True or False")
    return [[b""]] if is_set else []


def option_values(command: str, kinds: Mapping[str, str], path: object, options: Mapping[str, Any]) -> OptionValues:
    """`kinds` has the command's options, the first of which is its `path`. An option that is None is not given."""
    path_name, *names = kinds
    by_keyword = {name.removeprefix("--").replace("-", "_"): name for name in names}
    values = {path_name: values_of_kind(kinds[path_name], path, path_name.removeprefix("--").lower())}
    for keyword, value in options.items():
        if keyword not in by_keyword:
            near = difflib.get_close_matches(keyword, by_keyword, 1)
            hint = f"did you mean {near[0]}?" if near else f"the options are {', '.join(by_keyword)}"
            raise Error(f"{keyword!a} is not an option of {command}; {hint}")
        if value is not None:
            name = by_keyword[keyword]
            values[name] = values_of_kind(kinds[name], value, keyword)
    return values
