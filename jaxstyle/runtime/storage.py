"""Where results are kept: local folders or gs:// paths, which only the first host writes."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec

from etils import epath

from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError, unlogged

PARTIAL = ".partial"  # Ends the name of a file until it is whole.


def path(location: os.PathLike[str] | str) -> epath.Path:
    if bucket := _bucket(location):
        if not find_spec("gcsfs"):
            raise UserError(f"{location} needs the gcs extra: pip install 'jaxstyle[gcs]'.")
        _require(bucket)
    return epath.Path(location)


def _bucket(location: os.PathLike[str] | str) -> str | None:
    name = os.fspath(location)
    return "/".join(name.split("/")[:3]) if name.startswith("gs://") else None


@functools.cache
def _require(bucket: str) -> None:
    """Asked about a file, gcsfs takes a refusal or a missing bucket for a missing file."""
    import fsspec

    with _reaching(bucket):
        try:
            fsspec.filesystem("gcs").ls(bucket, max_results=1)
        except FileNotFoundError as error:
            raise UserError(
                f"There is no bucket {bucket}. Check its name, or create it."
            ) from error
        except OSError as error:
            if not str(error).startswith("Forbidden"):  # Access may be to one folder only.
                raise


@contextlib.contextmanager
def _reaching(bucket: str) -> Iterator[None]:
    """Turns the failure of a request, which has no one type, into one message."""
    try:
        with unlogged("gcsfs"):
            yield
    except UserError:
        raise
    except Exception as error:
        fault = str(error).partition("\n")[0] or type(error).__name__
        hint = " Sign in with `gcloud auth application-default login`."
        raise UserError(
            f"{bucket} cannot be used ({fault}).{hint if getattr(error, 'code', 0) == 401 else ''}"
        ) from error


def resolved(location: os.PathLike[str] | str) -> epath.Path:
    """The absolute path. epath's own `resolve` takes a gs:// path for a relative one."""
    return path(location if "://" in os.fspath(location) else os.path.realpath(location))


def write(files: Mapping[epath.Path, str | bytes]) -> None:
    """Creates or replaces files and their folders. None is replaced until all are written whole."""
    hosts.first(lambda: write_here(files))


def write_here(files: Mapping[epath.Path, str | bytes]) -> None:
    """As `write`, on whichever host calls it."""
    bucket = next(filter(None, map(_bucket, files)), None)
    with _reaching(bucket) if bucket else contextlib.nullcontext():
        _replace(files)


def _replace(files: Mapping[epath.Path, str | bytes]) -> None:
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
