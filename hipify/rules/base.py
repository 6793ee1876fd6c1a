"""What a rule yields, and the decorators that make a function a rule or a survey."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from hipify.findings import Code, Finding, Severity

if TYPE_CHECKING:
    from hipify.rules.context import File, Source

__all__ = ["Code", "Edit", "Fact", "Flag", "Need", "Result", "Severity", "rule", "survey"]


class Edit(NamedTuple):
    """Replaces text between two offsets for the sake of token `at`; `rank` orders edits at one offset."""

    start: int
    end: int
    text: str
    at: int
    rank: int = 0


class Need(NamedTuple):
    """A line for the top of the file: a support header's name, a `<system header>` or a `#directive`.

    A support header also goes into each CUDA unit that includes the file. With `place` "units" a
    header goes only there; with "nowhere" it is only written, and the rule includes it.
    """

    header: str
    at: int | None = None
    place: str = "top"


class Flag(NamedTuple):
    """A finding at a token, before the engine has decided whether to show it."""

    code: Code
    at: int
    message: str
    severity: Severity
    remedy: str


Result = Edit | Need | Flag | Finding
Fact = tuple[str, Hashable]


class Rule(NamedTuple):
    run: Callable[[File], Iterable[Result]]
    triggers: frozenset[str]
    cuda_only: bool
    is_fallback: bool


class Survey(NamedTuple):
    run: Callable[[Source], Iterable[Fact]]
    triggers: frozenset[str]


def rule(
    *triggers: str, cuda_only: bool = False, fallback: bool = False
) -> Callable[[Callable[[File], Iterable[Result]]], Rule]:
    """Runs on files that hold one of the tokens; with none given, on every file that mentions CUDA.

    `cuda_only` keeps it to files that nvcc compiles: use it with common words, so that plain C++ is
    never lexed. A `fallback` rule's results are dropped at tokens that another rule replaced.
    """
    return lambda run: Rule(run, frozenset(triggers), cuda_only, fallback)


def survey(*triggers: str) -> Callable[[Callable[[Source], Iterable[Fact]]], Survey]:
    """Runs before any rule and yields (key, value) facts, which `File.facts` gives to related files."""
    return lambda run: Survey(run, frozenset(triggers))
