"""One small file per rewrite or finding. A rule reads a file and yields results; it does no I/O."""
