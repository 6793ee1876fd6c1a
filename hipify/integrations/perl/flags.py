"""Reads hipify-perl's flags as Perl's Getopt::Long does: one dash or two, any case, any unique prefix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hipify.errors import HipifyError

# Each flag's value, if it takes one, and its purpose.
_FLAGS = {
    "o": ("FILE", "write the translation here instead of to standard output"),
    "inplace": ("", "overwrite each input, and keep the original as FILE.prehip"),
    "no-output": ("", "write nothing"),
    "print-stats": ("", "print what was converted"),
    "examine": ("", "-no-output and -print-stats together"),
    "cuda-kernel-execution-syntax": ("", "keep <<< >>> (the default)"),
    "hip-kernel-execution-syntax": ("", "write launches as hipLaunchKernelGGL"),
    "exclude-dirs": ("DIR,...", "skip the inputs that lie directly in these folders"),
    "exclude-files": ("FILE,...", "skip these inputs"),
    "whitelist": ("NAME,...", "do not warn that these names are unknown"),
    "quiet-warnings": ("", "print no warnings"),
    "experimental": ("", "accepted; every mapping is always in use"),
    "version": ("", "print the HIP version that the output is for"),
    "help": ("", "print this"),
}
_REFUSED = {
    "roc": "hipify translates to the hip* libraries only; `mappings` in hipify.toml can name others",
    "miopen": "MIOpen's calls differ from cuDNN's in more than their names, so hipify reports them instead",
}


class Flags(NamedTuple):
    inputs: list[str]
    given: dict[str, str]

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def items(self, name: str) -> list[str]:
        return [item for item in self.given.get(name, "").split(",") if item]


def usage() -> str:
    spelled = {f"-{name}={value}".rstrip("="): purpose for name, (value, purpose) in _FLAGS.items()}
    lines = "".join(f"  {flag:<32}{purpose}\n" for flag, purpose in spelled.items())
    return f"usage: hipify perl [flags] FILE...\n\n{lines}\nNot supported: -{', -'.join(_REFUSED)}.\n"


def _full_name(typed: str) -> str:
    name, known = typed.lstrip("-").lower(), (*_FLAGS, *_REFUSED)
    name = "help" if name == "h" else name
    candidates = [name] if name in known else [each for each in known if name and each.startswith(name)]
    if len(candidates) > 1:
        raise HipifyError(f"{typed} could be -{' or -'.join(candidates)}")
    if not candidates:
        raise HipifyError(f"{typed} is not a flag of hipify-perl; `hipify perl -help` lists them")
    if candidates[0] in _REFUSED:
        raise HipifyError(f"-{candidates[0]} is not supported: {_REFUSED[candidates[0]]}")
    return candidates[0]


def parse(arguments: Sequence[str]) -> Flags:
    flags, rest = Flags([], {}), iter(arguments)
    for argument in rest:
        if argument == "--":
            flags.inputs.extend(rest)
        elif argument == "-" or not argument.startswith("-"):
            flags.inputs.append(argument)
        else:
            typed, has_value, value = argument.partition("=")
            name = _full_name(typed)
            if not _FLAGS[name][0]:
                if has_value:
                    raise HipifyError(f"-{name} takes no value")
            elif not (value := value if has_value else next(rest, "")):
                raise HipifyError(f"-{name} needs a value")
            flags.given[name] = value
    return flags
