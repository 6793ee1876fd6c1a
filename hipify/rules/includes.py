"""Maps the toolkit's headers, and makes includes follow renamed files."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File
from hipify.rules.names import entry_findings
from hipify.source.directives import INCLUDES
from hipify.source.encoding import as_bytes, as_path
from hipify.source.tokens import Tokens


def header_tokens(tokens: Tokens) -> Iterator[int]:
    """The header names of includes and of `__has_include`."""
    candidates = [d.body.start for d in tokens.directives if d.name in INCLUDES and d.body]
    for i in candidates + [i + 2 for i in tokens.find("__has_include")]:
        if len(tokens[i]) > 2 and tokens[i][0] + tokens[i][-1] in ("<>", '""'):
            yield i


@rule()
def includes(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in header_tokens(tokens):
        opener, name, closer = tokens[i][0], as_path(tokens[i][1:-1]), tokens[i][-1]
        included = file.neighbours.included(as_path(tokens[i]))
        if included.kind == "project" and included.spelling != name:
            yield file.replace(i, opener + as_bytes(included.spelling) + closer)
        entry = file.tables.header(included.spelling) if included.kind == "toolkit" else None
        if entry is None:
            continue
        is_probe = tokens[i - 1] == "("
        if entry.hip is not None:
            yield file.replace(i, opener + entry.hip + closer)
            yield from [Need(entry.support, i)] if entry.support else ()
        elif entry.support:
            yield file.replace(i, f'"{as_bytes(file.neighbours.support_path(entry.support))}"')
            yield Need(entry.support, i, "nowhere")
        if not is_probe and not _is_probed(tokens, i):
            yield from entry_findings(file, entry, i)


def _is_probed(tokens: Tokens, i: int) -> bool:
    return any(tokens[at - 2] == "__has_include" for at in tokens.find(tokens[i]))
