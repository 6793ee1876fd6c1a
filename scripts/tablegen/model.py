"""What the generator knows of a declaration, on either vendor's side."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Entry = dict[str, Any]  # one name's row in a table, as docs/mappings.md describes it


class Type(NamedTuple):
    kind: str  # void, integer, real, enum, record, pointer, reference, array, function or dependent
    spelling: str
    names: tuple[str, ...] = ()  # its typedefs from the outside in, then its tag
    const: bool = False
    size: int = 0
    inner: Type | None = None
    builtin: str = ""  # the canonical name of an arithmetic type


class Parameter(NamedTuple):
    name: str
    type: Type
    default: str | None = None


class Signature(NamedTuple):
    result: Type
    parameters: tuple[Parameter, ...]

    @property
    def counts(self) -> range:
        """The numbers of arguments that a call can have."""
        return range(sum(p.default is None for p in self.parameters), len(self.parameters) + 1)


@dataclass
class Declaration:
    section: str  # functions, types, constants or namespaces
    header: str
    signatures: list[Signature] = field(default_factory=list)
    type: Type | None = None
    is_tag: bool = False  # `struct NAME` or `enum NAME` is valid
    fields: dict[str, Type] = field(default_factory=dict)  # in order
    is_union: bool = False  # or holds a nameless one
    enumerators: list[str] = field(default_factory=list)
    value: int | None = None
    alias: str | None = None  # the one name that this macro stands for


Api = dict[str, Declaration]


def resolve(api: Api, name: str) -> Declaration | None:
    """The declaration behind a name, through macros such as `#define cuMemAlloc cuMemAlloc_v2`."""
    found = api.get(name)
    for _ in range(8):
        if found is None or found.alias not in api:
            break
        found = api[found.alias]
    return found


def definition(api: Api, name: str) -> Declaration | None:
    """The struct or enum that a type name stands for, with its members."""
    found = resolve(api, name)
    if found and found.type and found.type.names and not (found.fields or found.enumerators):
        return api.get(found.type.names[-1], found)
    return found
