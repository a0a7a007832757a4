"""The weights of a rewrite's score, for styles of word choice and styles of word form."""

from typing import NamedTuple

import numpy as np

from jaxstyle.methods.edit.phrases import Phrases

_INFLECTED_SHARE = 0.15  # Sentiment has about 0.02, and tense about 0.35.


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
        threshold: The least salience at which a phrase is edited at all.
        gain: Like salience, for the new phrase, the other way.
        likeness: Of the cosine between the old and the new phrase.
        spelling: Of each of their first 2, 3 and 4 letters being the same.
        edit: The cost of an edit,
        word: and of each word taken out or put in,
        resize: and of each word by which the length changes.
        content: Of such a word's information, where it does not lean the right way.
        floor: The least information that a word counts for.
        mark: Added to that cost for punctuation.
        leaning: How far a word leans before it counts as style and not as content.
        shift: How much further to the target a new phrase must lean than the old one.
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
    threshold: float = -np.inf
    gain: float = 0.3
    likeness: float = 8.0
    spelling: float = 1.5
    edit: float = 4.0
    word: float = 0.7
    resize: float = 0.7
    content: float = 0.3
    floor: float = 8.0
    mark: float = 3.0
    leaning: float = 1.5
    shift: float = 1.0


WORD_CHOICE = Weights()
# A style such as tense changes a word's form. Another word, however fluent, changes the meaning.
WORD_FORM = Weights(
    fluency=0.4,
    misfit=2.0,
    round_trip=0.3,
    threshold=1.0,
    gain=0.0,
    likeness=14.0,
    spelling=3.5,
    edit=10.0,
    resize=2.0,
)


def choose(
    phrases: Phrases, likeness_PxE: np.ndarray, counts_P: np.ndarray, lean_P: np.ndarray
) -> Weights:
    """WORD_FORM if the source style's main words often start like their likest opposites."""
    words = np.flatnonzero(phrases.lengths_P == 1)
    old = words[np.argsort(lean_P[words] * np.log1p(counts_P[words]))[:100]]
    old, new = old[lean_P[old] < -1], words[lean_P[words] > 0.5]
    if not len(old) or not len(new):
        return WORD_CHOICE
    opposites = new[(likeness_PxE[old] @ likeness_PxE[new].T).argmax(1)]
    share = np.mean(phrases.stems_Px3[old, 0] == phrases.stems_Px3[opposites, 0])
    return WORD_FORM if share > _INFLECTED_SHARE else WORD_CHOICE
