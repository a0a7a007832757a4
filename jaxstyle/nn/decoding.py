"""Greedy and beam search over any decoder, as pure functions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.batches import ROW_LENGTH
from jaxstyle.nn.softmax import argmax, pick
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import END


class Decoder(NamedTuple):
    """A decoder for B sentences with W hypotheses each.

    Attributes:
        step: From states [B, W, D] and tokens [B, W] to the next states and logits [B, W, C].
        token: The token ids that choices [B, W] among the C logits stand for.
    """

    step: Callable[[Array, Array], tuple[Array, Array]]
    token: Callable[[Array], Array] = lambda choices: choices


def greedy(decoder: Decoder, state_BxD: Array, limits_B: Array) -> Array:
    """The likeliest token at each step, [B, T], ended by END after at most `limits_B` tokens."""

    def advance(state_BxD: Array, token_B: Array, _: Array) -> tuple[Array, Array]:
        state, logits = decoder.step(state_BxD[:, None], token_B[:, None])
        return state[:, 0], decoder.token(argmax(logits[:, 0])[:, None])[:, 0]

    return follow(advance, state_BxD, limits_B)


def follow(advance: Callable[..., tuple[Array, Array]], state_BxD: Array, limits_B: Array) -> Array:
    """As `greedy`, where `advance(states, tokens, live)` gives the live ones' states and tokens."""

    def step(carry: Any) -> Any:
        t, state, token, live, tokens = carry
        state, token = advance(state, token, live)
        token = jnp.where(live, token, END)
        return t + 1, state, token, (token != END) & (t + 1 < limits_B), tokens.at[:, t].set(token)

    tokens = jnp.full((len(state_BxD), ROW_LENGTH), END)
    start = (jnp.int32(0), state_BxD, tokens[:, 0], limits_B > 0, tokens)
    return jax.lax.while_loop(lambda c: (c[0] < MAX_TOKENS) & c[3].any(), step, start)[-1]


def beam(decoder: Decoder, state_BxD: Array, limits_B: Array, width: int) -> tuple[Array, Array]:
    """The `width` likeliest sentences found, best first: tokens [B, W, T], log-probabilities."""
    rows = jnp.arange(len(state_BxD))[:, None]

    def step(carry: Any) -> Any:
        t, state, token, ended, tokens, scores = carry
        state, logits = decoder.step(state, token)
        gains, choices = jax.lax.top_k(jax.nn.log_softmax(logits), width)
        stay = jnp.where(jnp.arange(width) == 0, 0.0, -jnp.inf)  # An ended sentence has one child.
        totals = scores[..., None] + jnp.where(ended[..., None], stay, gains)
        scores, best = jax.lax.top_k(totals.reshape(len(rows), -1), width)
        parent = best // width
        token = decoder.token(pick(choices[rows, parent], best % width))
        token = jnp.where(ended[rows, parent], END, token)
        ended = (token == END) | (t + 1 >= limits_B[:, None])
        tokens = tokens[rows, parent].at[:, :, t].set(token)
        return t + 1, state[rows, parent], token, ended, tokens, scores

    tokens = jnp.full((len(rows), width, ROW_LENGTH), END)
    scores = jnp.full((len(rows), width), -jnp.inf).at[:, 0].set(0.0)
    state = jnp.repeat(state_BxD[:, None], width, axis=1)
    ended = jnp.repeat(limits_B[:, None] < 1, width, axis=1)
    start = (jnp.int32(0), state, tokens[..., 0], ended, tokens, scores)
    *_, tokens, scores = jax.lax.while_loop(
        lambda c: (c[0] < MAX_TOKENS) & ~c[3].all(), step, start
    )
    return tokens, scores
