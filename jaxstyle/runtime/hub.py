"""Files of pretrained models, downloaded once from the Hugging Face hub."""

import errno
import hashlib
from collections.abc import Iterable
from pathlib import Path

from jaxstyle.runtime.errors import Unavailable, UserError


def downloaded(role: str, source: str, revision: str | None, file: str, advice: str) -> Path:
    """Messages call the model by its `role`, and give `advice` on doing without the network."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache  # Slow to import.

    if revision and isinstance(
        kept := try_to_load_from_cache(source, file, revision=revision), str
    ):
        return Path(kept)
    try:
        offline = not _answers(source, revision, file)
        return Path(hf_hub_download(source, file, revision=revision, local_files_only=offline))
    except errors.RemoteEntryNotFoundError:
        raise UserError(f"{role} {source} has no {file}, and other formats can run code.") from None
    except errors.RepositoryNotFoundError:
        raise Unavailable(f"There is no folder {source}, and no such model on the hub.") from None
    except Exception as error:  # The hub's HTTP client has errors of its own.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES):
            room = "Make room, or set HF_HOME to a folder that has some"
            raise Unavailable(f"{role} {source} cannot be stored ({error}). {room}.") from error
        raise Unavailable(
            f"{role} {source} cannot be downloaded from huggingface.co. Check the network, or "
            f"{advice}"
        ) from error


def digest(paths: Iterable[Path]) -> str:
    """One SHA-256 for several files."""
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


def _answers(source: str, revision: str | None, file: str) -> bool:
    """Asks the hub once. With no network, its own download would retry noisily for 23 seconds."""
    import huggingface_hub as hub

    try:
        url = hub.hf_hub_url(source, file, revision=revision)
        hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    except Exception as error:  # The hub's HTTP client has errors of its own.
        return isinstance(error, hub.errors.HfHubHTTPError)
    return True
