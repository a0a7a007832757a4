"""What taking out and putting in each phrase is worth, on the way from one style to another."""

from typing import Any, NamedTuple

import numpy as np

from jaxstyle.methods.edit.infiller import GAP_CHANCES
from jaxstyle.methods.edit.phrases import EMPTY, Phrases
from jaxstyle.methods.edit.weights import Weights
from jaxstyle.nn.losses import Params
from jaxstyle.text.vocabulary import PAD

_FILLERS = 4096


class Direction(NamedTuple):
    """Tables over all P phrases, and over the F fillers: the phrases that may be put in."""

    lean_P: Any
    tilt_P: Any  # Added to the target's log-probabilities, for a style that the network never saw.
    log_frequency_P: Any
    staleness_P: Any
    removal_cost_P: Any
    likeness_PxE: Any
    ends_Px2: Any  # First and last words. An edit that keeps either is a smaller edit in disguise.
    lengths_P: Any
    stems_Px3: Any
    fillers_F: Any
    rows_FxE: Any
    rows_ExF: Any
    likeness_ExF: Any
    bias_F: Any
    insertion_cost_F: Any


class Aim(NamedTuple):
    """A direction and the weights of its score, with a copy of both on the device."""

    direction: Direction
    weights: Weights
    on_device: tuple[Direction, Weights]


def build(
    phrases: Phrases,
    readout: Params,
    likeness_PxE: np.ndarray,
    counts_P: np.ndarray,
    lean_P: np.ndarray,
    tilt_P: np.ndarray,
    w: Weights,
) -> Direction:
    """`lean_P` is the log of each phrase's frequency in the target over that in the source."""
    words = phrases.words_Px3
    information = -np.log((counts_P + 1) / counts_P[EMPTY])

    worth = w.content * np.maximum(information, w.floor)
    worth[: len(phrases.marks_V)] += w.mark * phrases.marks_V

    def over_words(values_P: np.ndarray) -> np.ndarray:
        return np.where(words == PAD, 0, values_P[words]).sum(1)

    def cost(lean_P: np.ndarray) -> np.ndarray:
        neutral = 1 / (1 + np.exp(2 * (lean_P - w.leaning)))
        costs = over_words(w.word + worth * neutral) + w.edit / 2
        return np.where(phrases.editable_P, costs, np.inf)

    staleness = over_words(w.stale * np.clip(-lean_P - w.leaning, 0, 2))
    allowed = phrases.editable_P & (staleness == 0)
    allowed[EMPTY] = True
    use = np.log(counts_P + 1) + 2 * np.minimum(lean_P, 1) - 3 * (phrases.lengths_P > 1)
    fillers = np.argsort(-np.where(allowed, use, -np.inf), kind="stable")[:_FILLERS]
    last = np.take_along_axis(words, np.maximum(phrases.lengths_P - 1, 0)[:, None], 1)
    bias = readout["bias"] + tilt_P - np.log(GAP_CHANCES)[phrases.lengths_P]
    direction = Direction(
        lean_P=lean_P,
        tilt_P=tilt_P,
        log_frequency_P=-information,
        staleness_P=staleness,
        removal_cost_P=cost(-lean_P),
        likeness_PxE=likeness_PxE,
        ends_Px2=np.concatenate([words[:, :1], last], axis=1),
        lengths_P=phrases.lengths_P,
        stems_Px3=phrases.stems_Px3,
        fillers_F=fillers,
        rows_FxE=readout["rows"][fillers],
        rows_ExF=readout["rows"][fillers].T,
        likeness_ExF=likeness_PxE[fillers].T,
        bias_F=bias[fillers],
        insertion_cost_F=np.where(allowed, cost(lean_P), np.inf)[fillers],
    )
    narrow = {"f": np.float32, "i": np.int32}
    return Direction(*(np.ascontiguousarray(x, narrow[x.dtype.kind]) for x in direction))
