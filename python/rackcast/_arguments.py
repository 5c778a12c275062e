"""Keyword arguments as the words of a command line, which the command's own code then reads."""

import difflib
import json
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from rackcast._errors import Error, kind_of
from rackcast._plain import is_sequence, plain_json, plain_scalar

Arguments = dict[str, list[bytes]]


def path_word(path: object, name: str) -> bytes:
    """With the user's home for `~`, as a shell would give it."""
    return os.path.expanduser(text_word(path, name))


def text_word(path: object, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"{name} is {kind_of(path)}; it must be a path")
    try:
        word = os.fsencode(path)
    except UnicodeEncodeError:
        raise Error(f"{name} is {path!a}, which is not valid Unicode") from None
    if b"\0" in word:
        raise Error(f"{name} is {path!a}; it may not hold a NUL")
    return word


def word_of(value: object, name: str) -> bytes:
    if isinstance(value, str | bytes | os.PathLike):
        return text_word(value, name)
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms".encode()
    if isinstance(value, Mapping) or is_sequence(value):
        raise Error(f"{name} is {kind_of(value)}; it must be one number or text")
    scalar = plain_scalar(value, name)
    # A row of a frame has floats for its integers, if another column has any.
    is_whole = isinstance(scalar, float) and scalar.is_integer() and abs(scalar) < 2**53
    return (f"{scalar:.0f}" if is_whole else json.dumps(scalar)).encode()


def one_of_several(value: object, name: str) -> bytes:
    """In YAML's flow style if it is a list or a dict."""
    if isinstance(value, Mapping) or is_sequence(value):
        return json.dumps(plain_json(value, name), ensure_ascii=False).encode()
    word = word_of(value, name)
    if b"," in word and not word.startswith((b"[", b"{")):
        raise Error(f"{name} has the value {os.fsdecode(word)!a}, whose comma would make it two")
    return word


def assignments_of(given: object, name: str) -> list[bytes]:
    """KEY=VALUE, or KEY=VALUE,VALUE for a list."""
    if not isinstance(given, Mapping):
        raise Error(f"{name} is {kind_of(given)}; it must be a dict")
    words = []
    for key, value in given.items():
        if not isinstance(key, str) or "=" in key:
            raise Error(f"each key of {name} must be a text without =")
        where = f"{name}[{key!a}]"
        if isinstance(value, Mapping):
            text = one_of_several(value, where)
        elif not is_sequence(value):
            text = word_of(value, where)
        elif values := plain_json(value, where):
            text = b",".join(one_of_several(each, where) for each in values)
        else:
            raise Error(f"{where} is empty; it needs a value")
        words.append(text_word(key, where) + b"=" + text)
    return words


def arguments_of(command: str, known: Iterable[tuple[str, bool, bool]], options: Mapping[str, Any]) -> Arguments:
    by_keyword = {option[0].removeprefix("--").replace("-", "_"): option for option in known}
    arguments: Arguments = {}
    for keyword, value in options.items():
        if keyword not in by_keyword:
            near = difflib.get_close_matches(keyword, by_keyword, 1)
            hint = f"did you mean {near[0]}?" if near else f"the options are {', '.join(by_keyword)}"
            raise Error(f"{keyword!a} is not an option of {command}; {hint}")
        name, is_flag, repeats = by_keyword[keyword]
        if is_flag:
            arguments |= flag_of(name, value, keyword)
        elif value is not None and repeats:
            arguments[name] = assignments_of(value, keyword)
        elif value is not None:
            arguments[name] = [os.path.expanduser(word_of(value, keyword))]
    return arguments


def flag_of(name: str, value: object, keyword: str) -> Arguments:
    """The text "false" would be true."""
    is_set = plain_scalar(value, keyword)
    if is_set not in (True, False, None):
        raise Error(f"{keyword} is {is_set!r}; it must be True or False")
    return {name: []} if is_set else {}
