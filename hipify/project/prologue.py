"""Puts the includes that rules asked for at the top of a file, and keeps its line numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from hipify.source.encoding import as_bytes, newline_of

RUNTIME = "<hip/hip_runtime.h>"
_EARLIER_PROLOGUE = r"(?:#(?:include|define) [^\r\n]*(?:\r\n|\n|\r))+#line 1(?:\r\n|\n|\r)"


def is_support(need: str) -> bool:
    return need.isidentifier()


def add_prologue(text: str, needs: Sequence[str], support_path: Callable[[str], str]) -> str:
    lines = [
        f'#include "{as_bytes(support_path(need))}"' if is_support(need) else f"#include {need}"
        for need in sorted(needs, key=lambda need: (need != RUNTIME, is_support(need), need))
        if not need.startswith("#")
    ] + sorted(need for need in needs if need.startswith("#"))
    earlier = re.match(_EARLIER_PROLOGUE, text)
    present = earlier[0].splitlines()[:-1] if earlier else []
    added = [line for line in lines if line not in present]
    if not added:
        return text
    newline = newline_of(text)
    return newline.join([*present, *added, "#line 1", text[earlier.end() if earlier else 0 :]])
