"""Instructions that lanes execute together. They go to the functions of the warp support headers."""

from __future__ import annotations

from hipify.rules.ptx._operation import Handler, Operation, call, with_predicate
from hipify.rules.ptx._types import PRED, S32, U32

_ACTIVE_LANES = "hipify_activemask()"


def _begin(op: Operation, *, holds_lanes: bool) -> None:
    op.block.uses_warp = True
    op.block.narrow += [op.name] * holds_lanes


def _members(op: Operation) -> str:
    """Takes the mask of a `.sync` form off the operands."""
    if not (op.take("sync") and op.given):
        return _ACTIVE_LANES
    mask, op.given = op.given[-1], op.given[:-1]
    return op.read(mask, U32)


def _shuffle(op: Operation) -> None:
    _begin(op, holds_lanes=True)
    op.need("ptx_machine")
    members = _members(op)
    value, lane, bounds = op.sources(op.type("b32"), U32, U32)
    target, predicate = with_predicate(op)
    source, in_range = op.block.local(S32, "lane"), op.block.local(PRED, "in_range")
    choice = call(f"shfl_{op.require('up', 'down', 'bfly', 'idx')}", "hipify_lane_id()", lane, bounds)
    op.do(f"hipify_ptx_out({source}, {in_range}) = {choice}")
    op.write(f"hipify_shfl_sync({members}, {value}, {source})", target)
    if predicate:
        op.write(in_range, predicate)


def _vote(op: Operation) -> None:
    mode = op.require("all", "any", "uni", "ballot")
    _begin(op, holds_lanes=mode == "ballot")
    op.type("b32" if mode == "ballot" else "pred")
    members = _members(op)
    op.write(f"hipify_{mode}_sync({members}, {op.sources(PRED)[0]})")


def _active_mask(op: Operation) -> None:
    _begin(op, holds_lanes=True)
    op.type("b32")
    op.sources()
    op.write(_ACTIVE_LANES)


def _match(op: Operation) -> None:
    _begin(op, holds_lanes=True)
    members = _members(op)
    (value,) = op.sources(op.type("b32 b64"))
    if op.require("any", "all") == "any":
        op.write(f"hipify_match_any_sync({members}, {value})")
        return
    target, predicate = with_predicate(op)
    same = op.block.local(S32, "same")
    op.write(f"hipify_match_all_sync({members}, {value}, &{same})", target)
    if predicate:
        op.write(same, predicate)


def _reduce(op: Operation) -> None:
    _begin(op, holds_lanes=False)
    operation = op.require("add", "min", "max", "and", "or", "xor")
    of = op.type("b32" if operation in ("and", "or", "xor") else "u32 s32")
    members = _members(op)
    op.write(f"hipify_reduce_{operation}_sync({members}, {op.sources(of)[0]})")


def _elect(op: Operation) -> None:
    _begin(op, holds_lanes=False)
    members = _members(op)
    op.sources()
    target, predicate = with_predicate(op)
    if predicate is None:
        raise op.refuse()
    leader = op.hold(f"__ffs(int({members})) - 1", U32)
    op.write(leader, target)
    op.write(f"hipify_lane_id() == {leader}", predicate)


HANDLERS: dict[str, Handler] = {
    "shfl": _shuffle,
    "vote": _vote,
    "activemask": _active_mask,
    "match": _match,
    "redux": _reduce,
    "elect": _elect,
}
