"""Inline PTX. The parser and the instructions load only when a file holds an `asm` statement."""
