"""Whether stored parameters fit their network."""

import hashlib
from collections.abc import Callable
from typing import Any

import flax.errors
import flax.linen as nn
import jax
import numpy as np

from jaxstyle.nn.batches import Encoded, in_order
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import cache
from jaxstyle.text.vocabulary import UNKNOWN

EXAMPLE = Encoded.from_ids([[UNKNOWN]])


def require_usable(module: nn.Module, params: Params, use: Callable[[], Any]) -> None:
    """Raises ValueError if Flax finds a parameter missing or misshapen during `use()`.

    That takes most of a second, so the cache remembers the shapes that passed.
    """

    def check() -> bytes:
        try:
            use()
        except flax.errors.FlaxError as error:
            raise ValueError(str(error).partition(" (http")[0].rstrip(".")) from error
        return b""

    key = hashlib.sha256(repr((module, jax.tree.map(np.shape, params))).encode()).hexdigest()
    cache.cached(cache.cache_folder("shapes") / key[:24], check, together=True)


def require_fit(
    module: nn.Module,
    params: Params,
    attributes: int,
    more: Callable[[np.ndarray], tuple] = lambda _: (),
) -> None:
    """Traces the module's call on a labelled batch and `more(its tokens)`. Nothing is run."""

    def trace() -> None:
        batch = next(in_order(EXAMPLE, np.zeros((1, attributes), np.int32)))
        jax.eval_shape(module.apply, {"params": params}, batch, *more(batch.tokens_BxT))

    require_usable(module, params, trace)
