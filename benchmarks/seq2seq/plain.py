"""Plain greedy decoding, to check the fast decoder against.

It has no pools, packing or merged weights: every step runs the training pass from the start.
"""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.seq2seq import bart, rows, script
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.methods.seq2seq.network import Batch, Rewriter
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.methods.seq2seq.script import NONE, Actions
from jaxstyle.nn.losses import Params
from jaxstyle.nn.softmax import pick

_ROWS, _STEPS = 8, 24
_FINISH = Actions(NONE, NONE, NONE)


@functools.partial(jax.jit, static_argnums=0)
def _next(module: Rewriter, variables: Params, batch: Batch, step: Array) -> Actions:
    net = module.bind(variables)
    states, marks = net.states(batch)
    states, bounds = states[:, step, None], batch.sources.bounds[:, None]
    write, start_query, stop_query = net.choices(states, batch.steps.kinds[:, step, None])
    ahead = jnp.arange(bounds.shape[-1]) > batch.steps.resumed[:, step, None, None]
    starts, finish = net.starts(start_query, marks, bounds & ahead)
    start = starts.argmax(-1)
    stop = net.stops(stop_query, marks, start, bounds).argmax(-1)
    logits = net.bart.logits(states[:, 0]).at[:, : bart.UNKNOWN + 1].set(-jnp.inf)
    resumed = pick(batch.sources.tokens, batch.steps.resumed[:, step])
    near = jnp.column_stack([batch.actions.written, batch.steps.tokens[:, step], resumed])
    every = jnp.arange(logits.shape[-1])[None]
    token = (logits - script.repeats(every, near)).argmax(-1, keepdims=True)
    opens = (write <= 0) & (starts.max(-1) >= finish)
    chosen = (write > 0, token), (opens, start), (opens, stop)
    return Actions(*(jnp.where(taken, value, NONE)[:, 0] for taken, value in chosen))


def decode(method: Seq2Seq, texts: Sequence[str], target: str) -> list[str | None]:
    """Each text's rewrite, or None where it has none within 24 steps."""
    variables = jax.device_put({"params": method.params, "base": {"bart": method.base.weights}})
    speller, style = method.base.speller, method.styles.index(target)
    sources = list(map(speller.source, texts))
    room = (max(len(each.tokens) for each in sources), _STEPS, 1)
    scripts: list[list[Actions]] = [[] for _ in texts]
    for step in range(_STEPS):
        going = [n for n, actions in enumerate(scripts) if _FINISH not in actions]
        for start in range(0, len(going), _ROWS):
            own = going[start : start + _ROWS]
            examples = [
                [rows.Example.acting(sources[n], [*scripts[n], _FINISH], style)] for n in own
            ]
            batch = rows.batch(examples + examples[:1] * (_ROWS - len(own)), room)
            chosen = np.column_stack(_next(method.module, variables, batch, step)).tolist()
            for n, action in zip(own, chosen, strict=False):
                scripts[n].append(Actions(*action))
    played = (
        Prose(text, []).played(source, actions, speller) if _FINISH in actions else None
        for text, source, actions in zip(texts, sources, scripts, strict=True)
    )
    return [each.text if each else None for each in played]
