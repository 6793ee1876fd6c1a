"""Reads the declarations in a vendor's headers with libclang."""

from __future__ import annotations

import hashlib
import pickle
import posixpath
import re
import sys
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-untyped]

from .model import Api, Declaration, Parameter, Signature, Type

RECORDS = {"STRUCT_DECL", "UNION_DECL", "CLASS_DECL", "CLASS_TEMPLATE"}
FUNCTIONS = {"FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD"}
ALIASES = {"TYPEDEF_DECL", "TYPE_ALIAS_DECL", "TYPE_ALIAS_TEMPLATE_DECL", "USING_DECLARATION"}
COMPOUND = {"POINTER": "pointer", "LVALUEREFERENCE": "reference", "RVALUEREFERENCE": "reference"}
SIMPLE = {"VOID": "void", "ENUM": "enum", "RECORD": "record", "FUNCTIONPROTO": "function"}
INTEGER = re.compile(r"BOOL|CHAR_[SU]|[SU]CHAR|WCHAR|U?(SHORT|INT|LONG|LONGLONG|INT128)")
MACRO = re.compile(r"\w+(\([^)]*\))?\s*(.*)", re.DOTALL)
DEFAULT = re.compile(r"[^,()=]*?(?:=([^,)]+)|__d(?:v|parm)\(([^)]+)\))")
NUMBER = re.compile(r"\(*(?:\(\w+\))?(0[xX][0-9a-fA-F]+|[1-9]\d*|0)[uUlL]*\)*")


def read(root: Path, source: str, flags: list[str], cache: Path) -> Api:
    """What `source` declares through the headers under `root`."""
    recipe = repr((str(root), root.stat().st_mtime, source, flags)) + Path(__file__).read_text()
    stored = cache / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.pickle"
    if not stored.exists():
        print("reading", root, file=sys.stderr)
        options = cindex.TranslationUnit
        unit = cindex.Index.create().parse(
            "all.cpp",
            [*flags, "-isystem", str(root), "-std=c++17", "-w", "-ferror-limit=0"],
            [("all.cpp", source)],
            options.PARSE_SKIP_FUNCTION_BODIES | options.PARSE_DETAILED_PROCESSING_RECORD,
        )
        for problem in unit.diagnostics:
            if problem.severity == cindex.Diagnostic.Fatal:
                raise SystemExit(f"{root}: {problem}")
        reader = _Reader(root)
        reader.scope(unit.cursor, "")
        stored.write_bytes(pickle.dumps(reader.api))
    api: Api = pickle.loads(stored.read_bytes())
    return api


def _kind(node: Any) -> str:
    try:
        return str(node.kind.name)
    except ValueError:  # a kind that the Python bindings do not list
        return ""


def _tag(cursor: Any) -> str:
    name: str = cursor.spelling
    return name if name.isidentifier() else ""


def _is_nameless(member: Any) -> bool:
    """Whether this is a struct or union whose fields count as its parent's."""
    test = cindex.conf.lib.clang_Cursor_isAnonymousRecordDecl
    test.argtypes = [cindex.Cursor]
    return _kind(member) in RECORDS and bool(test(member))


def _type(node: Any) -> Type:
    spelling, canonical = node.spelling, node.get_canonical()
    names = []
    while _kind(node) in ("ELABORATED", "TYPEDEF"):
        if _kind(node) == "ELABORATED":
            node = node.get_named_type()
        else:
            names.append(node.get_declaration().spelling)
            node = node.get_declaration().underlying_typedef_type
    kind = _kind(canonical)
    if _kind(node) != kind:
        node = canonical
    found = Type("dependent", spelling, tuple(names), canonical.is_const_qualified())
    if kind in COMPOUND:
        return found._replace(kind=COMPOUND[kind], size=8, inner=_type(node.get_pointee()))
    if kind in ("CONSTANTARRAY", "INCOMPLETEARRAY"):
        inner = _type(node.element_type)
        inner = inner._replace(const=inner.const or found.const)
        return found._replace(kind="array", size=max(canonical.get_size(), 0), inner=inner)
    if kind in ("RECORD", "ENUM"):
        tag = _tag(canonical.get_declaration())
        size = max(canonical.get_size(), 0)
        return found._replace(kind=SIMPLE[kind], names=(*names, tag) if tag else found.names, size=size)
    if kind in SIMPLE:
        return found._replace(kind=SIMPLE[kind])
    if INTEGER.fullmatch(kind) or kind in ("FLOAT", "DOUBLE"):
        arithmetic = "integer" if INTEGER.fullmatch(kind) else "real"
        return found._replace(kind=arithmetic, size=canonical.get_size(), builtin=kind)
    return found


class _Reader:
    def __init__(self, root: Path) -> None:
        self.root = f"{root}/"
        self.api: Api = {}
        self.texts: dict[str, bytes] = {}

    def scope(self, parent: Any, prefix: str) -> None:
        for cursor in parent.get_children():
            kind = _kind(cursor)
            if kind in ("LINKAGE_SPEC", "UNEXPOSED_DECL") and not cursor.spelling:
                self.scope(cursor, prefix)
            elif kind not in ("MACRO_INSTANTIATION", "INCLUSION_DIRECTIVE") and cursor.location.file:
                path = cursor.location.file.name
                # The compiler's own headers hold HIP's device math.
                if path.startswith(self.root) or "__clang_hip" in path:
                    self.declaration(cursor, kind, prefix, self.relative(path))

    def relative(self, path: str) -> str:
        return posixpath.normpath(path.removeprefix(self.root))

    def declaration(self, cursor: Any, kind: str, prefix: str, header: str) -> None:
        name = _tag(cursor)

        def declare(section: str, spelling: str = name) -> Declaration:
            fresh = Declaration(section, header)
            return self.api.setdefault(prefix + spelling, fresh) if spelling else fresh

        if prefix and _kind(cursor.semantic_parent) not in ("NAMESPACE", "LINKAGE_SPEC", "UNEXPOSED_DECL"):
            return  # a class's member, defined outside it
        if kind == "NAMESPACE":
            if name in ("", "__v1") or cindex.conf.lib.clang_Cursor_isInlineNamespace(cursor):
                self.scope(cursor, prefix)
            elif "detail" not in name and not name.startswith("_") and name != "std":
                declare("namespaces")
                self.scope(cursor, f"{prefix}{name}::")
        elif kind == "NAMESPACE_ALIAS":
            declare("namespaces")
        elif kind == "MACRO_DEFINITION":
            self.macro(cursor, header)
        elif kind in FUNCTIONS:
            found = declare("functions")
            if not prefix and (signature := self.signature(cursor)) not in found.signatures:
                found.signatures.append(signature)
        elif kind == "VAR_DECL" or (kind == "UNEXPOSED_DECL" and name):
            declare("constants")
        elif kind in ALIASES:
            found = declare("types")
            if kind in ("TYPEDEF_DECL", "TYPE_ALIAS_DECL") and not prefix:
                found.type = _type(cursor.type)
        elif kind == "ENUM_DECL" or kind in RECORDS:
            found = declare("types")
            if not prefix and kind != "CLASS_TEMPLATE":
                found.type = _type(cursor.type)
                # libclang gives an unnamed struct the name of its typedef.
                found.is_tag |= not re.match(r"c:[^@]*@[SUE]A@", cursor.get_usr())
            is_algorithm = prefix and name.startswith("Device")  # CUB's are static members
            for member in cursor.get_children():
                if _kind(member) == "ENUM_CONSTANT_DECL" and not cursor.is_scoped_enum():
                    declare("constants", member.spelling).value = member.enum_value
                    found.enumerators.append(prefix + member.spelling)
                elif is_algorithm and _kind(member) in FUNCTIONS and member.access_specifier.name == "PUBLIC":
                    declare("functions", f"{name}::{member.spelling}")
            if kind in RECORDS and not prefix:
                found.fields.update(self.fields(cursor))
                found.is_union = kind == "UNION_DECL" or any(map(_is_nameless, cursor.get_children()))

    def fields(self, record: Any) -> dict[str, Type]:
        found = {}
        for member in record.get_children():
            if _kind(member) == "FIELD_DECL" and member.spelling:
                found[member.spelling] = _type(member.type)
            elif _is_nameless(member):
                found.update(self.fields(member))
        return found

    def signature(self, function: Any) -> Signature:
        parameters = []
        for cursor in function.get_children():
            if _kind(cursor) == "PARM_DECL":
                default = DEFAULT.match(self.text(cursor, beyond=200))  # a macro may hide it from the extent
                written = (default[1] or default[2]).strip() if default else None
                parameters.append(Parameter(cursor.spelling, _type(cursor.type), written))
        return Signature(_type(function.result_type), tuple(parameters))

    def macro(self, cursor: Any, header: str) -> None:
        parts = MACRO.match(self.text(cursor))
        if parts is None:
            return
        body = parts[2].replace("\\\n", " ").strip()
        found = Declaration("functions" if parts[1] else "constants", header)
        versioned = re.fullmatch(r"__(?:CUDA|CUDART|HIP)_API_\w+\((\w+)\)", body)
        alias = versioned[1] if versioned else body
        if not parts[1] and alias.isidentifier() and alias != cursor.spelling:
            found.alias = alias
        elif number := NUMBER.fullmatch(body):
            found.value = int(number[1], 0)
        elif not body and not parts[1]:
            found.section = "switches"  # an include guard or a marker: not a name that code uses
        if alias != cursor.spelling:
            self.api.setdefault(cursor.spelling, found)

    def text(self, cursor: Any, beyond: int = 0) -> str:
        start, end = cursor.extent.start, cursor.extent.end
        if start.file is None:
            return ""
        if start.file.name not in self.texts:
            self.texts[start.file.name] = Path(start.file.name).read_bytes()
        return self.texts[start.file.name][start.offset : end.offset + beyond].decode(errors="replace")
