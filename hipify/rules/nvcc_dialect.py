"""Lets clang accept what nvcc does: narrowing in braces, `register`, `_Bool` and `"text"MACRO`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File
from hipify.source.tokens import Tokens

_NUMBER = re.compile(
    r"dim3|(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]?|unsigned|size_t|u?int\d+_t|cu\w*Complex"
)
_FAMILIES = {"dim3": "unsigned", "unsigned int": "unsigned", "uint32_t": "unsigned", "uint": "unsigned"}


def _family(type_name: str) -> str:
    type_name = type_name if type_name == "dim3" else type_name.rstrip("1234*")
    return _FAMILIES.get(type_name, type_name)


def _initialised_type(file: File, opener: int) -> str:
    """The type in `T{...}`, `T name{...}`, `T name[n] = {...}` and `return {...}`."""
    tokens = file.tokens
    at = opener - 1 - (tokens[opener - 1] == "=")
    while tokens[at] == "]" and (bracket := tokens.partner(at)):
        at = bracket - 1
    if tokens[at] == "return":
        function = file.function_at(at)
        return file.type_of(function.name_at) if function else ""
    if not tokens.is_name(at) or tokens[at] in ("else", "do", "const", "try") or tokens[at - 1] == "->":
        return ""
    declared = file.declarations.at(at)
    if declared:
        return file.type_of(at) if declared.kind == "variable" else ""
    return file.type_of(at) if tokens[opener - 1] == "=" else tokens[at]


def _is_initialiser(tokens: Tokens, opener: int) -> bool:
    close = tokens.partner(opener)
    if close is None or close == opener + 1 or tokens[close + 1] not in (";", ",", ")", ">>>"):
        return False
    return tokens[close - 1] != ";" and ";" not in tokens.words[opener:close]


def _may_narrow(file: File, opener: int) -> bool:
    tokens = file.tokens
    close, target = tokens.partner(opener), _initialised_type(file, opener)
    if not target or close is None:
        return False
    is_number = _NUMBER.fullmatch(target.split()[-1].rstrip("*")) is not None
    inside = range(opener + 1, min(close, opener + 200))
    for i in inside:
        word = tokens[i]
        if word.isidentifier() and tokens[i + 1] not in ("(", ".", "->", "::", "<"):
            # A struct's fields are not known here, so any sum that it is given may narrow.
            is_computed = tokens[i + 1] in ("+", "-", "*", "/", "%")
            if is_computed or (
                is_number and not word.isupper() and _family(file.type_of(i)) != _family(target)
            ):
                return True
        elif is_number and word == "-" and _family(target).startswith(("u", "size")):
            return True
    return False


@rule("{", ";", "register", "_Bool", cuda_only=True)
def nvcc_dialect(file: File) -> Iterator[Result]:
    tokens = file.tokens
    before_capitals = (tokens.index_at(found.start()) for found in re.finditer('"[A-Z]', tokens.text))
    glued = [
        i for i in before_capitals if tokens.is_string(i) and tokens.touches(i) and tokens.is_name(i + 1)
    ]
    uses = tokens.find("register", "_Bool") + glued
    if not uses and not file.is_hip:
        words = tokens.words
        openers = (i for i in tokens.find("{") if words[i - 1] != ")" and _is_initialiser(tokens, i))
        uses = [next((i for i in openers if file.is_reached(i) and _may_narrow(file, i)), -1)]
    if uses and uses[0] >= 0 and not file.is_hip:
        yield Need("nvcc_dialect", uses[0], "units")
