"""Asks hipify-perl and hipify about the same names, and sorts their disagreements.

    python -m benchmarks.names_against_perl ROCM_PREFIX [--list]

The names are those that hipify-perl changes into something that the prefix's headers contain.
A mapping of ours counts as working when the compiler finds its target.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from hipify.options import Options
from hipify.tables import Entry, Tables, load_tables
from scripts.tablegen import proof

GOAL = 0.99
WORKING = ("same answer", "another target", "supplied by a support header")


def perl_answers(script: Path, scratch: Path) -> dict[str, str]:
    questions = sorted(set(re.findall(r'subst\("(\w+)"', script.read_text())))
    unit = scratch / "names.cu"
    unit.write_text("".join(f"@ {name}\n" for name in questions))
    command = ["perl", str(script), "-quiet-warnings", str(unit)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    answers = re.findall(r"^@ ?(.*)", output, re.MULTILINE)
    return {name: answer for name, answer in zip(questions, answers, strict=True) if answer != name}


def header_words(include: Path) -> set[str]:
    files = (path for path in include.rglob("*") if path.is_file())
    return {word for path in files for word in re.findall(r"\w+", path.read_text(errors="replace"))}


def verdict(entry: Entry | None, answer: str, failed: dict[str, str]) -> str:
    if entry is None:
        return "not in the tables"
    if not entry.is_mapped:
        return "reported as having no counterpart"
    if not entry.is_available(Options().rocm) or entry.unproven:
        return "reported as needing a newer ROCm"
    if entry.name in failed:
        return "target does not compile"
    return WORKING[2] if proof.is_supplied(entry) else WORKING[entry.target != answer]


def compare(tables: Tables, rocm: Path, scratch: Path) -> dict[str, dict[str, str]]:
    """For each verdict, its names with hipify-perl's answers."""
    words = header_words(rocm / "include")
    answers = {
        name: answer
        for name, answer in perl_answers(rocm / "bin/hipify-perl", scratch).items()
        if answer in words
    }
    entries = [entry for name in answers if (entry := tables.get(name)) and entry.hip]
    failed = proof.failures(entries, tables, rocm, scratch)
    if unexplained := failed.keys() - answers.keys():
        raise SystemExit(f"the headers do not compile: {[failed[place] for place in unexplained]}")
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)
    for name, answer in answers.items():
        verdicts[verdict(tables.get(name), answer, failed)][name] = answer
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rocm", type=Path, help="a ROCm 6.4 prefix that has bin/hipify-perl")
    parser.add_argument("--list", action="store_true", help="show each disagreement")
    arguments = parser.parse_args()
    if not (arguments.rocm / "bin/hipify-perl").exists():
        parser.error(f"{arguments.rocm}: no bin/hipify-perl; scripts/rocm-sdk makes a prefix that has it")
    tables = load_tables()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = compare(tables, arguments.rocm, Path(scratch))

    for kind, names in sorted(verdicts.items(), key=lambda item: -len(item[1])):
        print(f"{len(names):5} {kind}")
        for name, answer in names.items() if arguments.list and kind != WORKING[0] else ():
            entry = tables.get(name)
            ours = entry and (entry.hip or entry.advice)
            print(f"        {name}: hipify-perl {answer}, hipify {ours or '-'}")
    total = sum(map(len, verdicts.values()))
    working = sum(len(verdicts[kind]) for kind in WORKING)
    print(f"{working} of {total} names have a working mapping: {working / total:.2%}")
    return int(working < GOAL * total)


if __name__ == "__main__":
    sys.exit(main())
