"""The error that a user can put right."""

import contextlib
import logging
from collections.abc import Iterator


class UserError(ValueError):
    """Bad input or settings. The command line prints the message alone, with no traceback."""


class Unavailable(UserError):
    """Something that has to be downloaded cannot be had here and now."""


@contextlib.contextmanager
def unlogged(name: str) -> Iterator[None]:
    """Mutes a library that logs the errors which it raises, so that the user reads one message."""
    logger = logging.getLogger(name)
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before
