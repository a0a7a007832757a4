"""What taking out and putting in each phrase is worth, on the way from one style to another."""

from typing import Any, NamedTuple

import numpy as np

from jaxstyle.editing.phrases import EMPTY, Phrases
from jaxstyle.models.infiller import GAP_CHANCES
from jaxstyle.text.vocabulary import PAD
from jaxstyle.training.step import Params

_FILLERS = 4096


class Weights(NamedTuple):
    """The terms of a rewrite's score. Log-probabilities are in nats.

    Attributes:
        style: Of log sigmoid(the margin for the target style - `margin`).
        margin: The margin past which more style is worth little.
        ratio: The language models' share of the margin; the rest is the classifier's.
        kept: Of the log-probability that the other attributes keep their styles.
        stale: Of how far past `leaning` each word leans to the source style.
        out_of_place: Of how much likelier each word is in the source style, given those before it.
        fluency: Of the sentence's log-probability under the target's language model.
        misfit: Of how much less likely each word is in its place than anywhere.
        leeway: What `out_of_place` and `misfit` forgive of each word.
        fit: Of a new phrase's log-probability in its gap.
        round_trip: Of the old phrase's, in the source style: a rare word is no gain to remove.
        salience: Of how much likelier the old phrase is in the source style than in the target.
        gain: The same for the new phrase, the other way.
        ceiling: The most that salience and gain can be.
        likeness: Of the cosine between the old and the new phrase.
        spelling: Of each of their first 2, 3 and 4 letters being the same.
        edit: The cost of an edit,
        bare: less this if it only takes out or only puts in, which likeness cannot help,
        word: and of each word taken out or put in,
        resize: and of each word by which the length changes.
        content: Of such a word's information, where it does not lean the right way.
        floor: The least information that a word counts for.
        mark: Added to that cost for punctuation.
        leaning: How far a word leans before it counts as style and not as content.
        shift: How much further to the target a new phrase must lean than the old one.
        hope: How much of salience and gain a proposal expects back from the margin.
    """

    style: float = 2.5
    margin: float = 3.0
    ratio: float = 0.6
    kept: float = 2.0
    stale: float = 1.0
    out_of_place: float = 0.5
    fluency: float = 0.7
    misfit: float = 1.0
    leeway: float = 1.0
    fit: float = 0.3
    round_trip: float = 0.4
    salience: float = 0.5
    gain: float = 0.3
    ceiling: float = 5.0
    likeness: float = 8.0
    spelling: float = 1.5
    edit: float = 4.0
    bare: float = 1.0
    word: float = 0.7
    resize: float = 0.7
    content: float = 0.3
    floor: float = 8.0
    mark: float = 3.0
    leaning: float = 1.5
    shift: float = 1.0
    hope: float = 0.5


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
    keys_ExF: Any
    bias_F: Any
    insertion_cost_F: Any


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
        costs[EMPTY] -= w.bare
        return np.where(phrases.editable_P, costs, np.inf)

    staleness = over_words(w.stale * np.clip(-lean_P - w.leaning, 0, 2))
    allowed = phrases.editable_P & (lean_P > -0.5) & (staleness == 0)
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
        keys_ExF=np.concatenate([readout["rows"][fillers], likeness_PxE[fillers]], axis=1).T,
        bias_F=bias[fillers],
        insertion_cost_F=np.where(allowed, cost(lean_P), np.inf)[fillers],
    )
    narrow = {"f": np.float32, "i": np.int32}
    return Direction(*(np.ascontiguousarray(x, narrow[x.dtype.kind]) for x in direction))
