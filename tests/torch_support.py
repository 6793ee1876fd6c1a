"""The real PyTorch. Tests that need it skip without it, but fail in CI."""

import importlib
import importlib.util
import os
from pathlib import Path

import pytest


def torch_headers():
    if (spec := importlib.util.find_spec("torch")) is None or spec.origin is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PyTorch is not installed")
    return Path(spec.origin).parent / "include"


def installed_torch(module):
    torch_headers()
    return importlib.import_module(module)
