"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file, a table or an option cannot be used. The message names the cause and the fix."""
