"""The one exception that bad input raises."""


class HipifyError(Exception):
    """A usage or I/O error. The message names the file and the cause."""


def describe(error: OSError) -> str:
    """The cause of an OS error, without its number and path."""
    return (error.strerror or str(error)).lower()
