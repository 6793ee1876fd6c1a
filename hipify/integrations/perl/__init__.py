"""Our engine behind the flags and conventions of hipify-perl."""
