"""Derives mappings/*.yaml from NVIDIA's and AMD's headers. Run: python -m scripts.tablegen --help."""
