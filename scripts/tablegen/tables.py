"""Builds each library's table from the matches and what comparing them shows."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from typing import Any

from .comparison import Comparison, merged
from .matching import Matcher, public_names
from .model import Declaration, Entry, definition, resolve
from .vendors import Cuda, Rocm, version

SECTIONS = ("headers", "namespaces", "functions", "types", "constants", "fields")
INTERNAL_HEADER = re.compile(r"detail|/(agent|dispatch|specializations|cmake|__)|\.inl$|\.txt$|_device/")


class Generator:
    def __init__(self, libraries: dict[str, Any], exceptions: dict[str, Any], cuda: Cuda, rocm: Rocm) -> None:
        self.libraries, self.exceptions, self.cuda, self.rocm = libraries, exceptions, cuda, rocm
        self.owners = public_names(libraries, cuda.newest)
        self.stated: dict[str, Entry] = {}
        for library, names in exceptions["names"].items():
            for name, row in names.items():
                self.stated[name] = row if isinstance(row, dict) else {"hip": row}
                self.owners[name] = library
        fixed = {name: row["hip"] for name, row in self.stated.items() if "hip" in row}
        declared = {name: owner for name, owner in self.owners.items() if name in cuda.newest}
        for name in declared:
            for rule in exceptions["patterns"]:
                if "hip" in rule and re.fullmatch(rule["match"], name):
                    fixed.setdefault(
                        name, rule["hip"] and re.sub(f"^(?:{rule['match']})$", rule["hip"], name)
                    )
        self.add_retired(fixed)
        self.targets = Matcher(libraries, declared, cuda.newest, rocm).match(fixed)
        self.comparison = Comparison(cuda.newest, rocm.api, self.targets)

    def add_retired(self, fixed: dict[str, str | None]) -> None:
        """Names older than every CUDA wheel, which AMD's libraries still have."""
        for rule in self.exceptions["retired"]:
            for target in self.rocm.api:
                if re.fullmatch(rule["match"], target):
                    name = target.replace("hip", "cu", 1).replace("HIP", "CU", 1)
                    if name not in self.owners:
                        self.owners[name], fixed[name] = rule["library"], target

    def table(self, key: str) -> dict[str, Any]:
        library = self.libraries[key]
        rows: dict[str, dict[str, Entry]] = {section: {} for section in SECTIONS}
        rows["headers"] = self.headers(library)
        for name in sorted(name for name, owner in self.owners.items() if owner == key):
            entry = self.entry(name)
            section = entry.pop("section", None) or self.section(name)
            rows[section][name] = entry
            if section == "types" and entry["hip"] and not re.search(r"_(st|union|v1)$", name):
                for field, twin in self.fields(name, entry["hip"]).items():
                    rows["fields"].setdefault(f"{name}.{field}", twin)
        about = {
            item: library[item] for item in ("title", "amd", "link", "prefixes", "advice") if item in library
        }
        return {
            "version": 1,
            "library": key,
            **about,
            **{name: rows[name] for name in SECTIONS if rows[name]},
        }

    def section(self, name: str) -> str:
        found = resolve(self.cuda.newest, name) or resolve(self.rocm.api, self.targets.get(name) or "")
        return found.section if found and found.section != "switches" else "constants"

    def entry(self, name: str) -> Entry:
        target = self.targets.get(name)
        entry: Entry = {"hip": target}
        stated = self.stated.get(name, {})
        if target and not target.lower().startswith("hipify"):
            entry.update(self.availability(name, target))
            if calls := {**self.calls(name, target), **stated.get("calls", {})}:
                entry["calls"] = calls
        for rule in self.exceptions["patterns"]:
            # Advice is for names that HIP lacks; the other notes are for those that it has.
            if re.fullmatch(rule["match"], name) and ("advice" in rule) == (target is None):
                notes = {key: value for key, value in rule.items() if key not in ("match", "hip")}
                entry = {**notes, **entry} if target is None else {**entry, **notes}  # the first advice wins
        entry.update({key: value for key, value in stated.items() if key != "calls" or "calls" not in entry})
        forms = entry.pop("calls", {})
        if forms and all(isinstance(key, int) and "error" in form for key, form in forms.items()):
            problem = next(iter(forms.values()))["error"]
            return {"hip": None, "advice": entry.get("advice", f"Port the call by hand: {problem}.")}
        if needed := {key: form for key, form in forms.items() if form}:
            entry["calls"] = needed
        return {key: value for key, value in entry.items() if value is not None or key == "hip"}

    def availability(self, name: str, target: str) -> Entry:
        rocm = self.rocm
        target = re.split(r"[^\w:]", target)[0]
        listed = [release for release, names in rocm.published.items() if target in names]
        if target not in rocm.api:
            if not listed and target not in {row.get("hip") for row in self.stated.values()}:
                raise SystemExit(f"exceptions.yaml: no ROCm declares {target}")
            old = not listed or listed[0] == rocm.oldest_release
            return {"since": None if old else listed[0], "unproven": bool(listed) or None}
        if self.needs_blas_switches(target):
            newer = self.signatures(rocm.api, target) != self.signatures(rocm.oldest, target)
            since = listed[0] if target not in rocm.oldest and listed else "6.0"
            return {"since": since if newer else None, "support": "hipblas_types"}
        if target in rocm.oldest or rocm.api[target].header.startswith("miopen/"):
            return {}
        # A library's package can be newer than the release that it is installed with.
        newer_package = rocm.api[target].header.startswith("hipblaslt")
        if listed and (newer_package or version(listed[0]) < version(rocm.release)):
            return {"since": None if listed[0] == rocm.oldest_release else listed[0]}
        return {"since": rocm.release}

    def needs_blas_switches(self, target: str) -> bool:
        plain = self.signatures(self.rocm.plain, target)
        return (
            target.startswith("hipblas") and bool(plain) and plain != self.signatures(self.rocm.api, target)
        )

    @staticmethod
    def signatures(api: dict[str, Declaration], name: str) -> list[list[tuple[str, int]]]:
        found = resolve(api, name)
        return [
            [(p.type.spelling, p.type.inner.kind == "record" if p.type.inner else 0) for p in s.parameters]
            for s in (found.signatures if found else ())
        ]

    def calls(self, name: str, target: str) -> dict[Any, Any]:
        ours, theirs = resolve(self.cuda.newest, name), resolve(self.rocm.api, target)
        if ours is None:
            return {}
        if ours.section == "types":
            return self.type_uses(name, target, ours, theirs)
        if self.owners[name] == "device":  # overloads of device functions are the intrinsic rules' concern
            return {}
        if theirs is None:
            counts = [names[target] for names in self.rocm.published.values() if names.get(target)]
            if counts and ours.signatures and all(counts[-1] not in s.counts for s in ours.signatures):
                count = len(ours.signatures[0].parameters)
                return {
                    count: {"error": f"{target} has no form with {count} argument(s), only with {counts[-1]}"}
                }
            return {}
        forms: dict[int, Any] = {}
        oldest = Comparison(self.cuda.newest, self.rocm.oldest, self.targets)
        for found in filter(None, (resolve(api, name) for api in self.cuda.releases)):
            for count, form in self.comparison.calls(found, target).items():
                forms[count] = merged(forms[count], form) if count in forms else form
            for count, form in oldest.calls(found, target).items():
                if "append" in form and "error" not in forms[count]:
                    forms[count]["append"] = form["append"]  # a default that HIP gained later
        return dict(sorted(forms.items()))

    def type_uses(
        self, name: str, target: str, ours: Declaration, theirs: Declaration | None
    ) -> dict[str, Any]:
        forms: dict[str, Any] = {}
        if ours.is_tag and theirs and not theirs.is_tag and theirs.type:
            tag = self.rocm.api.get(theirs.type.names[-1]) if theirs.type.names else None
            forms["tag"] = {"hip": theirs.type.names[-1]} if tag and tag.is_tag else {"drop": [1]}
        if change := self.comparison.renumbered(name):
            forms["cast"] = {"warning": "{} is {} in CUDA and {} in HIP".format(*change), "after": change[1]}
        if (shared := self.comparison.reordered(name, target)) is not None:
            forms["braces"] = {"error": f"{target} has its fields in another order", "after": shared}
        return forms

    def fields(self, name: str, target: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for api in self.cuda.releases:
            differences = Comparison(api, self.rocm.api, self.targets).fields(name, target)
            found.update({field: {"hip": twin} for field, twin in differences.items()})
        new, old = definition(self.rocm.api, target), definition(self.rocm.oldest, target)
        known = {
            field for api in self.cuda.releases if (ours := definition(api, name)) for field in ours.fields
        }
        if new and old and old.fields:
            for field in sorted((known & new.fields.keys()) - old.fields.keys()):
                if not field.startswith(("reserved", "_")):
                    found[field] = {
                        "hip": field,
                        "since": "6.0" if name == "cudaDeviceProp" else self.rocm.release,
                    }
        for key, row in self.exceptions["fields"].items():
            pattern, field = key.rsplit(".", 1)
            if re.fullmatch(pattern, name):
                found[field] = row if isinstance(row, dict) else {"hip": row}
        return dict(sorted(found.items()))

    def headers(self, library: dict[str, Any]) -> dict[str, Entry]:
        stated = {
            name: row if isinstance(row, dict) else {"hip": row} for name, row in library["headers"].items()
        }
        found: dict[str, Entry] = {}
        files = {str(path.relative_to(root)) for root in self.cuda.folders for path in root.rglob("*.*")}
        for name in sorted(files):
            if INTERNAL_HEADER.search(name) or not any(fnmatchcase(name, glob) for glob in library["from"]):
                continue
            twins = [re.sub(old, new, name) for old, new in library.get("mirror", ()) if re.search(old, name)]
            if (
                twins
                and (self.rocm.include / twins[0]).exists()
                and twins[0] not in self.exceptions["broken"]
            ):
                found[name] = {"hip": twins[0]}
                if not (self.rocm.oldest_include / twins[0]).exists():
                    found[name]["since"] = self.rocm.release
            elif not any(
                fnmatchcase(name, glob) for other in self.libraries.values() for glob in other["headers"]
            ):
                found[name] = {"hip": None}
        return {**found, **stated}
