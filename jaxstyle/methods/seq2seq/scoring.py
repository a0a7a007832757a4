"""How likely the rewriter is to make each of some given rewrites."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.seq2seq import rows
from jaxstyle.methods.seq2seq.network import Batch, Rewriter
from jaxstyle.methods.seq2seq.rows import Example
from jaxstyle.nn.losses import Params

_ROWS = 16


def log_chances(
    network: tuple[Rewriter, Params], data: Sequence[Example], room: Sequence[int]
) -> np.ndarray:
    """Each script's log-probability, as that of its spans and that of its words: [N, 2].

    It is -inf for one that does not fit in a row.
    """
    scores_Nx2 = np.full((len(data), 2), -np.inf)
    fitting = np.flatnonzero([each.fits(room) for each in data])
    packed = [fitting[row] for row in rows.pack([data[n].sizes for n in fitting.tolist()], room)]
    for start in range(0, len(packed), _ROWS):
        own = packed[start : start + _ROWS]
        filled = [[data[n] for n in row.tolist()] for row in own] + [[]] * (_ROWS - len(own))
        totals_BxTx2 = np.asarray(_totals(*network, rows.batch(filled, room)))
        for row, totals in zip(own, totals_BxTx2, strict=False):
            scores_Nx2[row] = totals[: len(row)]
    return scores_Nx2


@functools.partial(jax.jit, static_argnums=0)
def _totals(module: Rewriter, variables: Params, batch: Batch) -> Array:
    chosen_BxT, tokens_BxW = module.bind(variables).log_chances(batch)
    add = jax.vmap(functools.partial(jax.ops.segment_sum, num_segments=chosen_BxT.shape[1]))
    writers_BxW = jnp.take_along_axis(batch.owners_BxT, batch.writes_BxW, axis=1)
    return jnp.stack([add(chosen_BxT, batch.owners_BxT), add(tokens_BxW, writers_BxW)], axis=-1)
