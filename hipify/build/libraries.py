"""Which libraries a header calls for, as the mapping tables say."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hipify.options import Options
from hipify.tables import load_tables


def libraries_by_header(mappings: Sequence[Path] = ()) -> dict[str, tuple[str, ...]]:
    """Keyed by HIP's header names, and by CUDA's too: untranslated sources build on NVIDIA's platform."""
    tables = load_tables(Options(mappings=tuple(map(str, mappings))))
    found: dict[str, tuple[str, ...]] = {}
    for header in tables.headers():
        for name in filter(None, (header.name, header.hip)):
            found[name] = tuple(dict.fromkeys(found.get(name, ()) + tables.libraries[header.library].link))
    return found
