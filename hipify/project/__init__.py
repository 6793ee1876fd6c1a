"""Finds files, resolves includes, runs the rules and writes OUT."""
