"""Training a probe: how much of the style do some vectors hold?"""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxstyle.nn.losses import Params, Term
from jaxstyle.nn.perceptron import Perceptron
from jaxstyle.nn.softmax import pick
from jaxstyle.training import loop
from jaxstyle.training.step import Context, Objective, adam

_BATCH = 256


def train(
    z_NxD: np.ndarray, labels_N: np.ndarray, size: int, epochs: float, seed: int = 0
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from vectors to their likeliest labels. Each dimension is standardised first."""
    mean_D, spread_D = z_NxD.mean(0), z_NxD.std(0) + 1e-6
    module = Perceptron(size, int(labels_N.max()) + 1)

    def batch(step: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.random.default_rng([seed, step]).integers(len(z_NxD), size=_BATCH)
        return z_NxD[rows], labels_N[rows].astype(np.int32)

    def log_chances(params: Params, z: Any) -> jax.Array:
        return module.bind({"params": params})((z - mean_D) / spread_D)

    def loss(params: Params, batch: Any, _: Context) -> dict[str, Term]:
        return {"probe": Term.mean(-pick(log_chances(params, batch[0]), batch[1]), batch[1] >= 0)}

    params = jax.jit(module.init)(jax.random.key(seed), z_NxD[:1])["params"]
    run = loop.Run(max(1, round(epochs * len(z_NxD) / _BATCH)), seed=seed, name="probe")
    params = loop.train(params, [Objective(loss, adam(2e-3))], batch, run)
    return lambda z: np.asarray(jax.jit(log_chances)(params, z)).argmax(1)
