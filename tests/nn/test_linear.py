import runpy
from types import SimpleNamespace

import jax
import numpy as np
import pytest

from jaxstyle.nn import linear


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        (SimpleNamespace(platform="tpu"), True),
        (SimpleNamespace(platform="METAL"), False),
        *(
            (SimpleNamespace(platform="gpu", compute_capability=capability), has)
            for capability, has in [("7.0", False), ("7.5", False), ("8.0", True), ("12.0", True)]
        ),
        (SimpleNamespace(platform="gpu", compute_capability="gfx906"), False),
    ],
)
def test_bfloat16_is_not_assumed_of_an_accelerator(monkeypatch, device, expected):
    monkeypatch.setattr(jax, "local_devices", lambda: [device])
    assert linear._has_bfloat16.__wrapped__() is expected


@pytest.mark.parametrize("name", ["float32", "bfloat16", ""])
def test_only_float32_by_name_turns_reduced_precision_off(monkeypatch, request, name):
    def is_exact(product):
        x = np.ones((2, 2), np.float32)
        exported = jax.export.export(jax.jit(lambda x: product(x, x)), platforms=["tpu"])(x)
        return "HIGHEST" in exported.mlir_module()

    option = "jax_default_matmul_precision"
    before = jax.config.values[option]
    request.addfinalizer(lambda: jax.config.update(option, before))
    jax.config.update(option, None)
    monkeypatch.setenv("JAXSTYLE_PRECISION", name)
    assert is_exact(linear.product) == (name == "float32")
    runpy.run_path(linear.__file__)  # As when a program starts.
    assert is_exact(lambda a, b: a @ b) == (name == "float32")
