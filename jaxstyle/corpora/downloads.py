"""Files that are checked against their hashes, and the folders that are kept of them."""

import hashlib
import io
import pathlib
import sys
import tempfile
from collections.abc import Iterable

from jaxstyle.runtime.cache import cache_folder
from jaxstyle.runtime.errors import UserError

_TIMEOUT_SECONDS = 30


def fetch(name: str, url: str, blob: str) -> bytes:
    """A file of the corpus `name`, which must have the git blob hash `blob`."""
    import pooch

    content = io.BytesIO()
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    try:
        downloader(url, content, None)
    except OSError as error:
        raise UserError(f"Cannot download {name} from {url}: {error}") from error
    # pooch cannot check this hash, which is the only one that the authors' repositories give.
    if (found := blob_hash(content.getvalue())) != blob:
        raise UserError(
            f"Cannot download {name}: {url} arrived damaged. Its hash is {found}, not {blob}."
        )
    return content.getvalue()


def blob_hash(content: bytes) -> str:
    """What `git hash-object` prints for a file."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def kept_folder(name: str, files: Iterable[tuple[str, str]]) -> pathlib.Path:
    """A corpus's folder in the cache. `files` yields names and texts, and runs only to make it."""
    folder = cache_folder("corpora") / name
    try:
        if not folder.is_dir():
            _write_folder(folder, files)
    except OSError as error:
        raise UserError(
            f"Cannot keep {name} in {folder}: {error.strerror}. "
            "Set JAXSTYLE_CACHE to a folder that can be written."
        ) from error
    return folder


def _write_folder(folder: pathlib.Path, files: Iterable[tuple[str, str]]) -> None:
    """The files appear together or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        print(f"Downloading {folder.name}, once, to {folder}.", file=sys.stderr)
        (draft := pathlib.Path(scratch, folder.name)).mkdir()
        for name, text in files:
            (draft / name).write_text(text, "utf-8")
        if not folder.is_dir():  # Another process may have been faster.
            draft.rename(folder)
