"""Reports code that needs the lanes of a warp, or two neighbouring warps, to be scheduled independently."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Code, Result, Severity, rule
from hipify.rules.context import File
from hipify.rules.warp import words
from hipify.rules.warp.syntax import (
    Branching,
    branching_at,
    call_arguments,
    condition_of,
    guards,
    statement_at,
)
from hipify.rules.warp.threads import counts_threads, is_lane_number, terms

_IN_STEP = "An AMD GPU runs the lanes of a wavefront in step, and one wavefront may hold two 32-lane warps. "
LANE_LOCK = Code(
    "HIP310",
    "lane-lock",
    Severity.WARNING,
    summary="A spin lock hangs if two lanes of a wavefront want it",
    explanation=_IN_STEP + "The lane that wins the lock waits at the end of the loop for the others, so it "
    "never releases it. A lock that only one thread of a block takes is safe, and is not reported.",
    remedy="Take the lock from one thread of the block, or replace it with an atomic update.",
)
LANE_WAIT = Code(
    "HIP311",
    "lane-wait",
    Severity.WARNING,
    summary="A thread spins until another thread of its block writes",
    explanation=_IN_STEP + "If the writer is in the waiting thread's wavefront, it cannot run until the "
    "loop ends. Waits for another block or another GPU are safe, and are not reported.",
    remedy="Order the write and the read with `__syncthreads()`, or put the two sides 64 threads apart.",
)
SPLIT_MEETING = Code(
    "HIP312",
    "split-meeting",
    Severity.WARNING,
    summary="Threads are meant to meet from the two sides of a branch",
    explanation=_IN_STEP + "It runs one side of a branch and then the other. A shuffle, vote or `__syncwarp` "
    "sees only its own side's lanes, and a block barrier on both sides is counted twice.",
    remedy="Move the call out of the branch, so that all the threads reach the same one.",
)


def _scoped(*names: str) -> tuple[str, ...]:
    return tuple(name + scope for name in names for scope in ("", "_block", "_system"))


_ACQUIRES = _scoped("atomicCAS", "atomicExch")
_ATOMICS = (*_ACQUIRES, *_scoped("atomicAdd", "atomicSub", "atomicOr", "atomicAnd", "atomicInc", "atomicMax"))
_IDLE_CALLS = ("__nanosleep", "__threadfence", "__threadfence_block", "__threadfence_system", "min")
_WRITES = ("=", "+=", "-=", "|=", "&=", "++", "--")


def _loops(file: File) -> Iterator[tuple[int, range, range]]:
    """Each `while` loop: its first token, its condition and its body."""
    tokens = file.tokens
    for i in tokens.find("while"):
        condition = condition_of(tokens, i)
        if condition is None or file.is_amd_only(i):
            continue
        opener = tokens.partner(i - 1) if tokens[i - 1] == "}" else None
        if opener is not None and tokens[opener - 1] == "do":
            yield opener - 1, condition, range(opener, i)
        else:
            yield i, condition, statement_at(tokens, condition.stop + 1)


def _is_idle(file: File, condition: range, body: range) -> bool:
    """Does the loop do nothing but wait? Backing off counts as waiting."""
    tokens = file.tokens
    if len(body) > 40 or tokens.find("[", "break", "return", "->", within=body):
        return False
    tested = set(tokens.spell(condition))
    stepped = (
        at for i in tokens.find(*_WRITES, within=body) for at in (i - 1, i + (tokens[i] in ("++", "--")))
    )
    if not tested.isdisjoint(_WRITES[1:]) or any(
        tokens.is_name(at) and tokens[at] in tested for at in stepped
    ):
        return False
    calls = (tokens[i - 1] for i in tokens.find("(", within=body) if tokens.is_name(i - 1))
    return all(name in _IDLE_CALLS or name == "if" for name in calls)


def _is_one_thread(file: File, statement: int) -> bool:
    """Is the statement under a test such as `threadIdx.x == 0`, which no two lanes of a wavefront pass?"""
    tokens = file.tokens
    for condition in guards(tokens, statement):
        for test in tokens.split(condition, "&&") if not tokens.find("||", within=condition) else ():
            sides = (
                [range(test.start + 1, test.stop)] if tokens[test.start] == "!" else tokens.split(test, "==")
            )
            is_equality = len(sides) == 2 or tokens[test.start] == "!"
            for side in sides if is_equality else ():
                spelled = {tokens[i] for i in terms(file, side)}
                is_whole_number = spelled.isdisjoint(("%", "&", "/", ">>")) and not is_lane_number(file, side)
                is_wave_leader = file.warp == "native" and spelled >= {"%", "warpSize"}
                is_row = "x" not in spelled and not spelled.isdisjoint(("y", "z"))
                if counts_threads(file, side) and (is_whole_number or is_wave_leader) and not is_row:
                    return True
    return False


def _acquisition(file: File, condition: range, body: range) -> int | None:
    """The atomic that a loop repeats until it has taken a lock. An update loop has no constant operand."""
    tokens = file.tokens
    tested = tokens.find(*_ACQUIRES, within=condition) if _is_idle(file, condition, body) else []
    # `do { old = atomicCAS(lock, 0, 1); } while (old);`
    if not tested and len(tokens.find(";", within=body)) == 1 and not tokens.find("if", within=body):
        tested = [i for i in tokens.find(*_ACQUIRES, within=body) if tokens[i - 2] in tokens.spell(condition)]
    for i in tested:
        arguments = call_arguments(tokens, i) or []
        operands = [file.constant(argument) for argument in arguments[1:]]
        is_read = len(arguments) == 3 and tokens.spell(arguments[1]) == tokens.spell(arguments[2])
        if operands and operands[0] is not None and not is_read:
            return i
    return None


def _declared_as(file: File, i: int, specifier: str) -> bool:
    """Is the variable, or the one that it points into, declared with this word?"""
    tokens = file.tokens
    for term in (
        terms(file, range(i, i + 1)) if specifier == "__shared__" and "*" in file.type_of(i) else (i,)
    ):
        at = file.declarations.visible_at(term) if tokens.is_name(term) else None
        declared = file.declarations.at(at) if at is not None else None
        if declared and specifier in tokens.spell(declared.type_tokens):
            return True
    return False


def _is_written(file: File, i: int) -> bool:
    tokens = file.tokens
    after = (tokens.partner(i + 1) or i) + 1 if tokens[i + 1] == "[" else i + 1
    return tokens[after] in _WRITES or tokens[i - 2 - (tokens[i - 1] == "&")] in _ATOMICS


def _awaited(file: File, condition: range, body: range) -> int | None:
    """The variable that a loop polls, if a thread of the same block must be the one to change it."""
    tokens = file.tokens
    if not _is_idle(file, condition, body):
        return None
    is_polled = bool(tokens.find("volatile", *_ATOMICS, within=condition))
    function = file.function_at(condition.start)
    for i in condition:
        if not tokens.is_name(i) or tokens[i - 1] in (".", "->") or not file.type_of(i):
            continue
        if not (is_polled or _declared_as(file, i, "volatile")):
            continue
        if _declared_as(file, i, "__shared__"):
            return i
        # A kernel that never asks which block it is in, and writes the flag itself further on.
        if function and function.is_kernel and not tokens.find("blockIdx", within=function.body):
            later = tokens.find(tokens[i], within=range(max(body.stop, condition.stop), function.body.stop))
            if any(_is_written(file, at) for at in later) and not _is_one_thread(file, condition.start - 2):
                return i
    return None


@rule("volatile", *_ATOMICS, cuda_only=True)
def spins(file: File) -> Iterator[Result]:
    for start, condition, body in _loops(file):
        if len(body) > 60 or len(condition) > 100 or file.is_device(start) is False:
            continue
        if (lock := _acquisition(file, condition, body)) is not None:
            if not _is_one_thread(file, start):
                yield file.finding(
                    LANE_LOCK, lock, "this lock hangs if two threads of one wavefront contend for it"
                )
        elif (flag := _awaited(file, condition, body)) is not None:
            message = (
                f"this wait hangs if the thread that sets `{file.tokens[flag]}` is in the same wavefront"
            )
            yield file.finding(LANE_WAIT, flag, message)


def _threshold(file: File, condition: range) -> int | None:
    """N in `threadIdx.x < N`."""
    sides = file.tokens.split(condition, "<")
    if len(sides) != 2 or not counts_threads(file, sides[0]):
        return None
    is_plain = {file.tokens[i] for i in terms(file, sides[0])}.isdisjoint(("/", ">>", "y", "z"))
    value = file.constant(sides[1]) if is_plain else None
    return value if isinstance(value, int) else None


def _joins_all_lanes(file: File, i: int) -> bool:
    arguments = call_arguments(file.tokens, i)
    return arguments == [] or (arguments is not None and file.constant(arguments[0]) in (0xFFFFFFFF, -1))


def _meetings(file: File, branching: Branching) -> Iterator[tuple[int, str]]:
    tokens = file.tokens
    first, second = (
        {tokens[i]: i for i in reversed(tokens.find("__syncthreads", *words.TAKES_MASK, within=side))}
        for side in (branching.then, branching.otherwise)
    )
    for name in sorted(first.keys() & second.keys()):
        threshold = _threshold(file, branching.condition)
        if name == "__syncthreads":
            if counts_threads(file, branching.condition) and (threshold is None or threshold % 64):
                yield (
                    first[name],
                    "a wavefront that takes both sides of this branch runs `__syncthreads` twice",
                )
        elif _joins_all_lanes(file, first[name]) and _joins_all_lanes(file, second[name]):
            splits_a_warp = is_lane_number(file, branching.condition) or (threshold or 0) % 32
            if splits_a_warp:
                yield first[name], f"`{name}` cannot meet the lanes on the other side of this branch"


@rule("__syncthreads", *words.TAKES_MASK)
def split_meetings(file: File) -> Iterator[Result]:
    tokens = file.tokens
    if "else" not in tokens:
        return
    # Only the branches around a call matter, and a file has far fewer calls than `if`s.
    keywords: set[int] = set()
    for i in tokens.find("__syncthreads", *words.TAKES_MASK):
        start = file.scopes.statement_start(i)
        keywords.update(condition.start - 2 for condition in guards(tokens, start))
        keywords.update([start] if tokens[start] == "if" else [])
    for keyword in sorted(keywords):
        branching = branching_at(tokens, keyword)
        if branching and branching.otherwise and not file.is_amd_only(keyword):
            yield from (
                file.finding(SPLIT_MEETING, at, message) for at, message in _meetings(file, branching)
            )
