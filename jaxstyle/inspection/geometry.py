"""Where a model's styles lie in its autoencoder's semantic space."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxstyle import style
from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.methods.ns.method import NS
from jaxstyle.model import Model
from jaxstyle.nn.batches import Encoded
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus

DIRECTIONS = 4  # Leading eigenvectors that are shown with sentences.
SENTENCES_AT_AN_END = 4
MAX_SENTENCES = 20_000  # Of each style in a corpus, drawn at random.


class Direction(NamedTuple):
    """An eigenvector, told by its share of the variance and the sentences furthest along it.

    Each sentence comes with its distance from the style's mean in standard deviations, and the
    furthest is first.
    """

    share: float
    low: list[tuple[float, str]]
    high: list[tuple[float, str]]


@dataclasses.dataclass(frozen=True, eq=False)
class StyleMatrix:
    """One style's spectrum.

    Attributes:
        eigenvalues: The non-zero ones, largest first, [R].
        eigenvectors: Theirs, one a row, [R, D], signed by `aligned`.
        sentences: How many sentences the ends of the directions were chosen from.
    """

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray
    directions: list[Direction]
    sentences: int


def aligned(own: style.Style, corpus: style.Style) -> np.ndarray:
    """A style's eigenvectors as rows, each on the side of the corpus's eigenvector of its rank.

    An eigenvector's sign is arbitrary. Signing each style by itself could make two styles that
    share a direction look opposite.
    """
    agreement_D = (own.eigenvectors * corpus.eigenvectors).sum(axis=0)
    return (own.eigenvectors * np.where(agreement_D < 0, -1, 1)).T


def style_names(model: Model) -> list[str]:
    """The styles that have a matrix: those that the ns method knows, if the model has it."""
    known = _operators(model).moments if "ns" in model.methods else ()
    return [name for names in model.attributes.values() for name in names if name in known]


def style_matrices(model: Model, corpus: Corpus | None = None) -> dict[str, StyleMatrix]:
    """Each style's spectrum. Sentences come from `corpus` where it has the style."""
    operators, names = _operators(model), style_names(model)
    pools = dict(model.examples)
    if corpus is not None:
        shared = [name for each in corpus.attributes.values() for name in each if name in names]
        if not shared:
            raise UserError(f"The data has none of the model's styles: {', '.join(names)}.")
        pools |= {name: corpus.sentences("train", name) for name in shared}
    return {name: _style_matrix(operators, name, pools.get(name, [])) for name in names}


def distances(model: Model) -> np.ndarray:
    """The 2-Wasserstein distance between each two styles, in the order of `style_names`."""
    styles = list(map(_operators(model).style, style_names(model)))
    table_SxS = np.zeros((len(styles), len(styles)))
    for (i, a), (j, b) in itertools.combinations(enumerate(styles), 2):
        table_SxS[i, j] = table_SxS[j, i] = style.distance(a, b)
    return table_SxS


def _operators(model: Model) -> NS:
    operators = model.methods.get("ns")
    if not isinstance(operators, NS):
        raise UserError("This model has no style matrices to show, as it lacks the ns method.")
    return operators


def _style_matrix(operators: NS, name: str, pool: Sequence[str]) -> StyleMatrix:
    own = operators.style(name)
    rank = np.count_nonzero(own.eigenvalues)
    values_R, vectors_RxD = own.eigenvalues[:rank], aligned(own, operators.style(BACKGROUND))[:rank]
    sentences = [pool[n] for n in np.random.default_rng(0).permutation(len(pool))[:MAX_SENTENCES]]
    if not sentences:
        return StyleMatrix(values_R, vectors_RxD, [], 0)
    centred_NxD = (
        operators.codec.encode(Encoded.from_text(sentences, operators.vocabulary)) - own.mean
    )
    count, directions = min(SENTENCES_AT_AN_END, len(sentences) // 2), []
    for value, vector_D in zip(values_R[:DIRECTIONS], vectors_RxD, strict=False):
        ranked = sorted(zip((centred_NxD @ vector_D / value**0.5).tolist(), sentences, strict=True))
        directions.append(Direction(value / values_R.sum(), ranked[:count], ranked[::-1][:count]))
    return StyleMatrix(values_R, vectors_RxD, directions, len(sentences))
