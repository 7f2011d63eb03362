"""The package's exceptions."""


class InputError(ValueError):
    """A table or a setting that cannot be used. The message is the command line's."""


class ResultsError(Exception):
    """A file that cannot be read as results. The message is one line and names the file."""
