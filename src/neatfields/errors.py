"""The errors that the command reports in one line."""


class InputError(ValueError):
    """Something the caller gave cannot be used. The message is one line: the cause and the fix."""


class SaveError(OSError):
    """A file could not be written. What was there before is unchanged."""
