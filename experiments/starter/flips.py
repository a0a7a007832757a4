"""Counterfactual augmentation (Kaushik et al., 2020), with the starter's flips and with people's.

python -m experiments.starter.flips --data=CORPORA/imdb_pairs/dev.reviews.csv
"""

import dataclasses
import json
import pathlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

import jaxstyle
from experiments import binary
from experiments.starter import tasks
from experiments.starter.calibrate import RESULTS
from jaxstyle.text import tokens

_FOLDS, _REPEATS = 5, 10
Labelled = tuple[str, str]  # A review and its style.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """The gain of flips.

    Attributes:
        data: A table of `text` and `label`, in which each review is followed by a person's flip.
    """

    data: pathlib.Path


def accuracies(
    reviews: Sequence[Labelled], people: Sequence[Labelled], added: Sequence[Labelled | None]
) -> dict[str, float]:
    """Naive Bayes on which words a review has, cross-validated by review."""
    rows = [*reviews, *people, *(each or ("", "") for each in added)]
    ids: dict[str, int] = {}
    words = [{ids.setdefault(w, len(ids)) for w in tokens.words(text)} for text, _ in rows]
    places = np.array([(row, word) for row, own in enumerate(words) for word in own]).T
    x_RxV = sparse.csr_array((np.ones(places.shape[1]), places), (len(rows), len(ids)))
    positive_R, part_R = (
        np.array([style == "positive" for _, style in rows]),
        np.arange(len(rows)) // len(reviews),
    )
    hits = []
    for seed in range(_REPEATS):
        fold_R = np.tile(np.random.default_rng(seed).permutation(len(reviews)) % _FOLDS, 3)
        hit_R = np.zeros(len(rows))
        for fold in range(_FOLDS):
            train_R = (fold_R != fold) & (part_R != 1)
            counts_2xV = np.stack([(train_R & (positive_R == side)) @ x_RxV for side in (0, 1)])
            seen_V = counts_2xV.any(0)
            rates_2xV = np.log((counts_2xV + 1) / (counts_2xV + seen_V).sum(1, keepdims=True))
            guess_R = x_RxV @ ((rates_2xV[1] - rates_2xV[0]) * seen_V) > 0
            hit_R[fold_R == fold] = (guess_R == positive_R)[fold_R == fold]
        hits.append(hit_R.reshape(3, -1).mean(1))
    real, flipped, _ = 100 * np.mean(hits, 0)
    return {"real": real, "flipped": flipped, "both": (real + flipped) / 2}


def run(flags: Flags) -> None:
    table, model = tasks.columns(flags.data), jaxstyle.load()
    rows = list(zip(table["text"], table["label"], strict=True))
    reviews, people = rows[::2], rows[1::2]
    added: dict[str, Sequence[Labelled | None]] = {"none": [None] * len(reviews), "people": people}
    for name, bar in {"seq2seq": None, "seq2seq, min_quality 0": 0}.items():
        texts = [text for text, _ in reviews]
        found = model.rewrite(texts, flip="sentiment", method="seq2seq", min_quality=bar)
        added[name] = [(each.text, each.to) if each.edits else None for each in found]
    results = {name: accuracies(reviews, people, own) for name, own in added.items()}
    binary.write(RESULTS / "flips.json", json.dumps(results, indent=1) + "\n")
    print(*results.items(), sep="\n")


if __name__ == "__main__":
    binary.main(run, Flags)
