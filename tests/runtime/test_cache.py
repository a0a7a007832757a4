import os
import subprocess
import sys
from unittest import mock

import pytest

from jaxstyle.runtime import cache


@pytest.mark.parametrize(
    "harm", [lambda b: b"", lambda b: b[:-1], lambda b: b"X" + b[1:], lambda b: bytes(len(b))]
)
def test_a_damaged_entry_is_built_again(tmp_path, harm):
    path, build = tmp_path / "kind" / "entry", mock.Mock(return_value=b"content")
    assert cache.cached(path, build) == cache.cached(path, build) == b"content"
    path.write_bytes(harm(path.read_bytes()))
    assert cache.cached(path, build) == cache.cached(path, build) == b"content"
    assert build.call_count == 2 and path.parent.stat().st_mode & 0o077 == 0


def test_work_goes_on_without_a_cache_that_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert cache.cached(tmp_path / "file" / "entry", lambda: b"content") == b"content"


COMPILE = """
import os, shutil, jax
from jaxstyle.runtime import cache
cache.enable_compilation_cache()
folder = cache.cache_folder("compiled")
def run():
    jax.clear_caches()
    assert jax.jit(lambda x: x + 1)(1) == 2
run()
(entry,) = folder.glob("*lambda*")
entry.write_bytes(b"cut")
run()
assert entry.stat().st_size > 100
shutil.rmtree(folder)
folder.touch()
run()
"""


def test_compiled_code_is_mended_or_done_without_in_silence(tmp_path):
    env = os.environ | {"JAXSTYLE_CACHE": str(tmp_path)}
    env.pop("JAX_COMPILATION_CACHE_DIR", None)
    ended = subprocess.run([sys.executable, "-c", COMPILE], env=env, capture_output=True, text=True)
    assert ended.returncode == 0 and "Warning" not in ended.stderr, ended.stderr


@pytest.mark.parametrize("folder", [None, "shared"])
def test_several_hosts_keep_compiled_code_only_where_jax_is_told_to(monkeypatch, folder):
    config = mock.Mock(values={"jax_compilation_cache_dir": folder})
    monkeypatch.setattr("jaxstyle.runtime.hosts.count", lambda: 2)
    monkeypatch.setattr("jax.config", config)
    cache.enable_compilation_cache()
    config.update.assert_not_called()
