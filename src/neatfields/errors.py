"""The error that bad input raises."""


class InputError(ValueError):
    """Something the caller gave cannot be used. The message is one line: the cause and the fix."""
