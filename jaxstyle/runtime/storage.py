"""Where results are kept: local folders or gs:// paths, which only the first host writes."""

import os
from collections.abc import Iterable, Mapping
from importlib.util import find_spec

from etils import epath

from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError

PARTIAL = ".partial"  # Ends the name of a file until it is whole.


def path(location: os.PathLike[str] | str) -> epath.Path:
    if os.fspath(location).startswith("gs://") and not find_spec("gcsfs"):
        raise UserError(f"{location} needs the gcs extra: pip install 'jaxstyle[gcs]'.")
    return epath.Path(location)


def resolved(location: os.PathLike[str] | str) -> epath.Path:
    """The absolute path. epath's own `resolve` takes a gs:// path for a relative one."""
    return path(location if "://" in os.fspath(location) else os.path.realpath(location))


def write(files: Mapping[epath.Path, str | bytes]) -> None:
    """Creates or replaces files and their folders. None is replaced until all are written whole."""
    hosts.first(lambda: write_here(files))


def write_here(files: Mapping[epath.Path, str | bytes]) -> None:
    """As `write`, on whichever host calls it."""
    partials = {file: path(f"{file}.{os.getpid()}{PARTIAL}") for file in files}
    try:
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            partials[file].write_bytes(content.encode() if isinstance(content, str) else content)
        for file, partial in partials.items():
            partial.replace(file)
    finally:
        for partial in filter(lambda each: each.exists(), partials.values()):
            partial.unlink()


def remove(files: Iterable[epath.Path]) -> None:
    hosts.first(lambda: [file.unlink(missing_ok=True) for file in files])
