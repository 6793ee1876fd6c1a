"""Bytes, libclang's tokens and questions to its AST. No other folder touches libclang."""
