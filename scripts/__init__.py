"""Tools for maintaining hipify; not part of the installed package."""
