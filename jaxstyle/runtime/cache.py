"""Where results that can be computed again are kept."""

import os
from pathlib import Path


def cache_folder(kind: str) -> Path:
    """The folder for one kind of result, under $JAXSTYLE_CACHE or the user's cache folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("JAXSTYLE_CACHE") or home / "jaxstyle") / kind


def enable_compilation_cache() -> None:
    """Keeps compiled code between processes, unless JAX already has a folder for it."""
    import jax

    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder("compiled")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
