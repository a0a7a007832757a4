"""The chances that rewrites are grammatical, in the target style, and about the same things."""

import dataclasses
import functools
import hashlib
import io
import itertools
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any

import jax
import numpy as np
import scipy.special
import tqdm
from flax import traverse_util

from jaxstyle.evaluation.joint import encoder, inputs
from jaxstyle.evaluation.joint.network import PARTS, Reader, Rows
from jaxstyle.methods.seq2seq import bart
from jaxstyle.methods.seq2seq.script import Speller
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import bundle

VERSION = 2  # Part of the signature. Raise it when the same adapter would give other scores.
ADAPTER = resources.files(__package__) / "adapter.npz"
_ROWS, _AT_ONCE = 8, 1000  # The rows of a compiled call, and the rewrites that are packed together.


def stored(params: Params, base: encoder.Encoder) -> bytes:
    """An adapter's file, which names its encoder by hash."""
    file = io.BytesIO()
    arrays = traverse_util.flatten_dict(bundle.narrowed(params), sep="/")
    np.savez(file, allow_pickle=False, encoder=base.sha256, **arrays)
    return file.getvalue()


@dataclasses.dataclass(frozen=True, eq=False)
class JointJudge:
    """An encoder with its adapter merged in. `digest` is the adapter's."""

    module: Reader
    variables: Params
    speller: Speller
    digest: str

    @classmethod
    def load(cls, adapter: bytes | None = None) -> "JointJudge":
        """By default, with the adapter in the package. The encoder is downloaded once."""
        adapter = adapter or ADAPTER.read_bytes()
        arrays = dict(np.load(io.BytesIO(adapter)))
        base = encoder.load(str(arrays.pop("encoder")))
        params = bundle.widened(traverse_util.unflatten_dict(arrays, sep="/"))
        weights = bart.merged(base.weights, params.pop("base"))
        variables = jax.device_put({"params": params, "base": {"base": weights}})
        digest = hashlib.sha256(adapter).hexdigest()[:8]
        return cls(Reader(base.heads, base.layers), variables, base.speller, digest)

    def chances(self, rewrites: Iterable[Sequence[inputs.Pair]], count: int) -> np.ndarray:
        """[count, PARTS]. A rewrite that is read in stretches has the worst chances of any."""
        found_NxP, rewrites = np.ones((count, len(PARTS))), iter(rewrites)
        with tqdm.tqdm(desc="joint score", total=count, leave=False, delay=20) as bar:
            for start in range(0, count, _AT_ONCE):
                chunk = list(itertools.islice(rewrites, _AT_ONCE))
                owners = np.repeat(start + np.arange(len(chunk)), [*map(len, chunk)])
                np.minimum.at(found_NxP, owners, self._read(list(itertools.chain(*chunk))))
                bar.update(len(chunk))
        return found_NxP

    def _read(self, pairs: Sequence[inputs.Pair]) -> np.ndarray:
        members, logits_NxP = inputs.packed(pairs), np.zeros((len(pairs), len(PARTS)))
        for start in range(0, len(members), _ROWS):
            block = members[start : start + _ROWS]
            rows = inputs.rows(pairs, block + [[]] * (_ROWS - len(block)))
            logits_BxKxP = np.asarray(_apply(self.module, self.variables, rows))
            for row, logits_KxP in zip(block, logits_BxKxP, strict=False):
                logits_NxP[row] = logits_KxP[: len(row)]
        return scipy.special.expit(logits_NxP)


@functools.partial(jax.jit, static_argnums=0)
def _apply(module: Reader, variables: Params, rows: Rows) -> Any:
    return module.apply(variables, rows)
