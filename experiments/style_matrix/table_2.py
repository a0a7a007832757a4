"""Table 2: NS with each kind of recurrent cell, on one corpus."""

import dataclasses
from typing import Literal, get_args

from experiments import binary
from experiments.style_matrix import study, tuning
from experiments.style_matrix.search import Models, Trial
from jaxstyle.evaluation.judges import Judges
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus, read_corpus

Cell = Literal["gru", "lstm", "bigru"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(tuning.Rules):
    """An autoencoder of each kind.

    Attributes:
        data: The corpus.
        cells: Any of gru, lstm and bigru.
    """

    data: list[str]
    cells: tuple[str, ...] = get_args(Cell)
    cell: Cell = dataclasses.field(default="gru", init=False)


def name(corpus: Corpus) -> str:
    return binary.named("table_2", corpus)


def run(flags: Flags) -> study.Results:
    if not flags.cells or not set(flags.cells) <= set(get_args(Cell)):
        raise UserError(f"Choose --cells from: {', '.join(get_args(Cell))}.")
    own = study.Study(flags)
    corpus = read_corpus(flags.data)
    data, final = WordCorpus.of(corpus, flags), Trial.final(corpus, Judges(corpus))
    cells = {}
    for cell in flags.cells:
        codec, folder = own.autoencoder(cell, data, cell=cell), own.folder(name(corpus)) / cell
        models = Models.fit(data, codec, own.settings | {"cell": cell}, flags.drop_rates)
        tuned = tuning.Tuned(flags, models, final)
        tuned.save(folder)
        cells[cell] = {"systems": tuned.scored(final), "dev": list(tuned.dev.values())}
    results = {"split": final.split, "judge": final.judges.accuracy, "cells": cells}
    return own.finish(name(corpus), corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
