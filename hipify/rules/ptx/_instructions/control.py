"""Barriers, jumps, traps and sleep."""

from __future__ import annotations

import re

from hipify.rules.ptx._block import Block
from hipify.rules.ptx._operation import Handler, Operation, call
from hipify.rules.ptx._syntax import Operand, Untranslatable, shown
from hipify.rules.ptx._types import PRED, U32

_ONE_BARRIER = "A block has one barrier on AMD GPUs, and all its threads take part: restructure around it."


def _label_name(operands: tuple[Operand, ...]) -> str:
    name = "".join(map(shown, operands))
    if not re.fullmatch(r"[%$A-Za-z_][$\w]*", name, re.ASCII):
        raise Untranslatable(f"`{name}` is not a label")
    return name


def _cpp_label(name: str) -> str:
    return "ptx_at_" + name.replace("$", "S").replace("%", "P")


def label(block: Block, operands: tuple[Operand, ...]) -> None:
    name = _label_name(operands)
    if name in block.labels:
        raise Untranslatable(f"the label `{name}` stands twice")
    block.labels[name] = f"{_cpp_label(name)}:;"
    block.statements.append(block.labels[name])


def _branch(op: Operation) -> None:
    op.take("uni")
    name = _label_name(op.operands(1))
    op.block.jumps.add(name)
    op.do(f"goto {_cpp_label(name)}")


def _barrier(op: Operation) -> None:
    if op.take("warp"):
        op.require("sync")
        op.block.uses_warp = True
        op.do(f"hipify_syncwarp({op.read(op.operands(1)[0], U32)})")
        return
    op.take("cta")
    op.take("aligned")
    kind = op.take("sync", "red")
    # When every thread takes part, all barrier numbers mean the same.
    if len(op.given) != {"sync": 1, "red": 3}.get(kind) or "cluster" in op.modifiers:
        raise op.refuse("is a barrier for some threads only, or one that does not wait", _ONE_BARRIER)
    if kind == "sync":
        op.do("__syncthreads()")
        return
    reduction = op.require("popc", "and", "or")
    op.type("u32" if reduction == "popc" else "pred")
    op.write(f"__syncthreads_{reduction.replace('popc', 'count')}({op.read(op.given[2], PRED)})")


def _stop(op: Operation) -> None:
    op.operands(0)
    op.need("device_control")
    op.do(f"hipify_{op.opcode}()")


def _sleep(op: Operation) -> None:
    op.need("device_control")
    op.do(f"hipify_nanosleep({op.read(op.operands(1)[0], op.type('u32'))})")


def _grid_dependency(op: Operation) -> None:
    """Without programmatic launch a kernel starts after the one before it has ended."""
    op.require("wait", "launch_dependents")
    op.operands(0)
    op.do(call("no_effect"))


HANDLERS: dict[str, Handler] = {
    "bra": _branch,
    "bar": _barrier,
    "barrier": _barrier,
    "trap": _stop,
    "brkpt": _stop,
    "nanosleep": _sleep,
    "griddepcontrol": _grid_dependency,
}
