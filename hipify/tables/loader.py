"""Chooses the tables for a run and merges them; a later table overrides an earlier one."""

from __future__ import annotations

import os
from collections.abc import Mapping

from hipify import cache, resources
from hipify.errors import HipifyError, describe
from hipify.options import Options
from hipify.tables import torch
from hipify.tables.model import Library, Row, Tables, encode


def _tables_in(*folder: str) -> list[str]:
    path = os.path.join(resources.MAPPINGS, *folder)
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    return [os.path.join(path, name) for name in names if name.endswith(".yaml")]


def _optional_tables(options: Options) -> list[str]:
    names = ["rccl_names"] if options.rccl_names == "rccl" else []
    names += torch.table_names(options.torch)
    return [os.path.join(resources.MAPPINGS, "optional", f"{name}.yaml") for name in names]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise HipifyError(f"{path}: {describe(error)}") from error


def _merge(contents: Mapping[str, bytes]) -> str:
    from hipify.tables.schema import read_table

    libraries: dict[str, Library] = {}
    headers: dict[str, Row] = {}
    names: dict[str, Row] = {}
    for path, data in contents.items():
        table = read_table(path, data)
        new = table.library
        old = libraries.get(new.id, Library(new.id, new.id))
        link, prefixes = (
            (*dict.fromkeys(old.link + new.link),),
            (*dict.fromkeys(old.prefixes + new.prefixes),),
        )
        title = old.title if old.title != old.id else new.title or new.id
        libraries[new.id] = Library(
            new.id, title, new.amd or old.amd, link, prefixes, new.advice or old.advice
        )
        headers.update(table.headers)
        names.update(table.names)
    return encode(libraries.values(), headers, names)


def table_paths(options: Options) -> list[str]:
    return [*_tables_in(), *_tables_in("supplied"), *_optional_tables(options), *options.mappings]


def load_tables(options: Options | None = None) -> Tables:
    contents = {path: _read(path) for path in table_paths(options or Options())}
    code = [
        _read(os.path.join(os.path.dirname(__file__), name)) for name in ("calls.py", "model.py", "schema.py")
    ]
    key = "tables-" + cache.digest(*code, *contents.values())
    encoded = cache.read(key)
    if encoded is None:
        encoded = _merge(contents)
        cache.write(key, encoded)
    return Tables(encoded, key)
