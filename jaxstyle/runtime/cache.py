"""Where results that can be computed again are kept. Nothing depends on that working."""

import contextlib
import os
import re
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

# JAX warns of an entry that it cannot use, and never replaces one.
_COMPILED = r"Error (reading|writing) persistent compilation cache entry for '([\w.-]+)'"


def cache_folder(kind: str) -> Path:
    """The folder for one kind of result, under $JAXSTYLE_CACHE or the user's cache folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("JAXSTYLE_CACHE") or home / "jaxstyle") / kind


def cached(path: Path, build: Callable[[], bytes], together: bool = False) -> bytes:
    """What the first host has kept at `path`, built anew if that is missing or damaged.

    The first host builds it, or all of them `together`. Its folder is for its owner's eyes alone,
    as it may tell of their text.
    """
    from jaxstyle.runtime import hosts, storage

    def read() -> bytes | None:
        with contextlib.suppress(OSError):
            kept = path.read_bytes()
            if kept[-4:] == _checksum(kept[:-4]):
                return kept[:-4]
        return None

    def keep(content: bytes) -> bytes:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.parent.chmod(0o700)
            storage.write({storage.path(path): content + _checksum(content)})
        return content

    if (found := hosts.first(read)) is not None:
        return found
    built = build() if together else None
    return hosts.first(lambda: keep(build() if built is None else built))


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # From 1, so that a file of zeros fails it.


def enable_compilation_cache() -> None:
    """Keeps compiled code between processes, unless JAX already has a folder for it.

    Several hosts keep none. Only the first would write it, so JAX needs a folder that all see.
    """
    import jax

    from jaxstyle.runtime import hosts

    if jax.config.values["jax_compilation_cache_dir"] or hosts.count() > 1:
        return
    folder, show = cache_folder("compiled"), warnings.showwarning

    def mend(message: Warning | str, *more: Any, **named: Any) -> None:
        if not (found := re.match(_COMPILED, str(message))):
            show(message, *more, **named)
        elif found[1] == "reading":
            with contextlib.suppress(OSError):
                for entry in folder.glob(f"{found[2]}-*"):
                    entry.unlink()

    warnings.showwarning = mend
    warnings.filterwarnings("always", _COMPILED)
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
