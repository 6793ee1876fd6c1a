"""Loads, validates and caches the mapping tables."""

from hipify.tables.loader import load_tables
from hipify.tables.model import Entry, Library, Tables

__all__ = ["Entry", "Library", "Tables", "load_tables"]
