"""The error that a user can put right."""


class UserError(ValueError):
    """Bad input or settings. The command line prints the message alone, with no traceback."""


class Unavailable(UserError):
    """Something that has to be downloaded cannot be had here and now."""
