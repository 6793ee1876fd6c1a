"""Sources as text with one character per byte, so that whatever is not edited is written back as it was."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF8, "latin-1"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Encoding(NamedTuple):
    mark: bytes = b""
    codec: str = "latin-1"

    @property
    def is_wide(self) -> bool:
        return self.codec != "latin-1"

    def encode(self, text: str) -> bytes:
        data = text.encode("latin-1")
        return self.mark + (data.decode("utf-8").encode(self.codec) if self.is_wide else data)


def _detect(data: bytes) -> Encoding:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return Encoding(mark, codec)
    head = data[:400]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 20 < len(head):
        return Encoding(b"", "utf-16-be" if even > odd else "utf-16-le")
    return Encoding()


def decode(data: bytes) -> tuple[str, Encoding] | None:
    """The text without its byte-order mark, and how to write it back; None for binary data."""
    encoding = _detect(data)
    body = data[len(encoding.mark) :]
    if encoding.is_wide:
        try:
            body = body.decode(encoding.codec).encode("utf-8")
        except UnicodeError:
            return None
    head = body[:4096]
    # Compilers skip a stray NUL, so one alone does not make a file binary.
    if 0 in head and (len(head) - len(head.translate(None, bytes(range(9))))) * 50 > len(head) + 200:
        return None
    return body.decode("latin-1"), encoding


def readable(text: str) -> str:
    """A piece of byte text as people would read it."""
    try:
        return text.encode("latin-1").decode("utf-8")
    except UnicodeError:
        return text


def as_bytes(text: str) -> str:
    """Ordinary text as byte text."""
    return text.encode("utf-8", "surrogateescape").decode("latin-1")


def as_path(text: str) -> str:
    """Byte text as a file name."""
    return text.encode("latin-1").decode("utf-8", "surrogateescape")


def false_backslashes(text: str) -> list[int]:
    """Offsets of 0x5C bytes that are the second half of a Shift-JIS or GBK character."""
    if text.isascii() or not re.search(r"[\x81-\xfe]\\", text):
        return []
    data = text.encode("latin-1")
    pairs = {"utf-8": None, "cp932": r"[\x81-\x9f\xe0-\xfc].", "gbk": r"[\x81-\xfe]."}
    for codec, pair in pairs.items():
        try:
            data.decode(codec)
        except UnicodeError:
            continue
        return [m.end() - 1 for m in re.finditer(pair, text) if m[0][1] == "\\"] if pair else []
    return []


def newline_of(text: str) -> str:
    """The line end of the first line."""
    found = re.search(r"\r\n|\n|\r", text)
    return found[0] if found else "\n"


def decode_document(data: bytes) -> str:
    """A config, table or baseline file, however an editor saved it."""
    encoding = _detect(data)
    body = data[len(encoding.mark) :]
    try:
        text = body.decode(encoding.codec if encoding.is_wide else "utf-8")
    except UnicodeError:
        text = body.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")
