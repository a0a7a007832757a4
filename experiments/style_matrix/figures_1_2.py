"""Figures 1 and 2: the eigenvectors of four ratings' style matrices, and of shuffled ratings."""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from experiments import binary
from experiments.style_matrix import corpora, pictures, study, unsupervised
from jaxstyle import style
from jaxstyle.inspection import figures
from jaxstyle.inspection.geometry import aligned
from jaxstyle.metrics import bootstrap
from jaxstyle.runtime.errors import UserError

NAME = "figures_1_2"
# The six pairs of ratings, in order: 1-2, 1-4, 1-5, 2-4, 2-5, 4-5.
PAIRS = list(itertools.combinations(range(len(corpora.STARS)), 2))
# Each of the paper's claims, as weights on the pairs' angles whose sum should be positive.
CONTRASTS = {
    "polarity": np.array([-2, 1, 1, 1, 1, -2]) / 4,  # Across the two polarities, less within.
    "intensity": np.array([0, 0, 1, -1, 0, 0]),  # 1 against 5, less 2 against 4.
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(unsupervised.Flags):
    """The pictures, and a permutation test of them.

    Attributes:
        shuffles: How often the ratings are shuffled. The least p is 1 / (shuffles + 1).
    """

    shuffles: int = 99


def matched(ratings_N: np.ndarray, lengths_N: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Places [M, 4] of sentences: a column for each rating, and one length in each row.

    The ratings' matrices then differ neither by their sentences' number nor by their length.
    """
    rows = []
    for length in np.unique(lengths_N):
        columns = [
            rng.permutation(np.flatnonzero((ratings_N == rating) & (lengths_N == length)))
            for rating in range(len(corpora.STARS))
        ]
        rows.append(np.stack([each[: min(map(len, columns))] for each in columns], axis=1))
    return np.concatenate(rows)


def angles(styles: Sequence[style.Style]) -> dict[str, np.ndarray]:
    """The degrees between each pair of ratings, by what is compared. No sign affects them."""

    def between(a: style.Style, b: style.Style) -> tuple[float, ...]:
        cosines_D = np.abs((a.eigenvectors * b.eigenvectors).sum(axis=0))
        norms = np.linalg.norm(a.covariance) * np.linalg.norm(b.covariance)
        whole = np.vdot(a.covariance, b.covariance) / norms
        *each, whole = np.degrees(np.arccos(np.minimum([*cosines_D, whole], 1)))
        return each[0], each[1], float(np.mean(each[: figures.HEATMAP_ROWS])), whole

    by_pair = np.array([between(styles[i], styles[j]) for i, j in PAIRS])
    return dict(zip(("first", "second", "leading", "matrix"), by_pair.T, strict=True))


def tested(real_P: np.ndarray, shuffled_SxP: np.ndarray) -> study.Results:
    """Each contrast of the angles, its range under shuffling, and the one-sided p."""
    found: study.Results = {"angles": real_P.tolist(), "shuffled_angle": shuffled_SxP.mean()}
    for name, weights_P in CONTRASTS.items():
        values_R = np.vstack([real_P, shuffled_SxP]) @ weights_P
        found[name] = {
            "degrees": values_R[0],
            "shuffled": bootstrap.interval(values_R),
            "p": np.mean(values_R >= values_R[0]),
        }
    return found


def compare(
    z_NxD: np.ndarray, places_Mx4: np.ndarray, shuffles: int, rng: np.random.Generator
) -> tuple[study.Results, dict[str, np.ndarray]]:
    """The tests, and the signed eigenvectors [4, R, D] of the real ratings and of one shuffle."""

    def fit(places_Mx4: np.ndarray) -> list[style.Style]:
        return [style.fit(z_NxD[column]) for column in places_Mx4.T]

    draws = (fit(rng.permuted(places_Mx4, axis=1)) for _ in range(shuffles))
    shown = {"real": fit(places_Mx4), "shuffled": next(draws)}
    real, *shuffled = map(angles, itertools.chain(shown.values(), draws))
    tests = {key: tested(real[key], np.array([each[key] for each in shuffled])) for key in real}
    pooled = style.fit(z_NxD[places_Mx4.ravel()])
    vectors = {
        name: np.array([aligned(each, pooled)[: figures.HEATMAP_ROWS] for each in styles])
        for name, styles in shown.items()
    }
    return {
        "tests": tests,
        "shares": (pooled.eigenvalues / pooled.eigenvalues.sum())[:3].tolist(),
    }, vectors


def run(flags: Flags) -> study.Results:
    if flags.shuffles < 1:
        raise UserError(f"--shuffles must be at least 1, but is {flags.shuffles}.")
    shared, rng = unsupervised.Unsupervised(flags), np.random.default_rng(flags.seed)
    rated = shared.labelled(corpora.labels_of(stars="yelp_stars"))
    z_NxD = shared.codec.encode(rated.train)
    places_Mx4 = matched(rated.corpus.train.labels_NxA[:, 0], rated.train.lengths, rng)
    results, vectors = compare(z_NxD, places_Mx4, flags.shuffles, rng)
    # The four first eigenvectors, and then the four second.
    eights = {name: np.concatenate([each[:, 0], each[:, 1]]) for name, each in vectors.items()}
    points = {name: figures.scaled_to_plane(each) for name, each in eights.items()}
    results |= {
        "sentences_a_rating": len(places_Mx4),
        "points": {name: each.tolist() for name, each in points.items()},
        "variance_in_plane": {
            name: points[name].var(0).sum() / each.var(0).sum() for name, each in eights.items()
        },
    }
    binary.write(shared.folder(NAME) / "figure_1.png", pictures.plane(points))
    binary.write(shared.folder(NAME) / "figure_2.png", pictures.heatmaps(vectors))
    return shared.finish(NAME, shared.data.corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
