"""The error that a user can put right."""


class UserError(ValueError):
    """Bad input or settings. The command line prints the message alone, with no traceback."""
