"""Figure 3: scores by drop rate, for NS and for maps that use less of the style matrix or more."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from experiments import binary
from experiments.style_matrix import pictures, study, tuning
from experiments.style_matrix.search import Models, Setting, Trial
from jaxstyle.evaluation.judges import Judges
from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import read_corpus

NAME = "figure_3"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(tuning.Flags):
    """Maps compared on dev, with the autoencoder of Table 2.

    Attributes:
        data: The corpus.
        mean_scales: Longer mean shifts, at the first drop rate, to meet NS at equal accuracy.
    """

    data: list[str]
    mean_scales: tuple[float, ...] = (1.25, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0, 3.5)


def about_one_mean(models: Models) -> Models:
    """NS with every style's mean set to the corpus's, which leaves the style matrices to act."""
    operators = {}
    for rate, old in models.operators.items():
        mean_D = old.moments[BACKGROUND][0]
        moments = {name: (mean_D, matrix_DxD) for name, (_, matrix_DxD) in old.moments.items()}
        operators[rate] = dataclasses.replace(old, moments=moments)
    return dataclasses.replace(models, operators=operators)


def bleu_at(accuracy: float, curve: Sequence[dict[str, float]]) -> float | None:
    """A curve's BLEU at an accuracy, between its two nearest points; None beyond its ends."""
    accuracies, bleus = zip(*sorted((p["accuracy"], p["bleu"]) for p in curve), strict=True)
    inside = accuracies[0] <= accuracy <= accuracies[-1]
    return float(np.interp(accuracy, accuracies, bleus)) if inside else None


def run(flags: Flags) -> study.Results:
    own, corpus = study.Study(flags), read_corpus(flags.data)
    data = WordCorpus.of(corpus, flags)
    trial = Trial(corpus, Judges(corpus), "dev", flags.dev_sentences)
    ns = Models.fit(data, own.autoencoder(flags.cell, data), own.settings, flags.drop_rates)
    maps = {
        "ns": ns,
        "ot": ns.changed(kind="ot"),
        "mean": ns.changed(kind="mean"),
        "matrix": about_one_mean(ns),
    }
    first = ns.grid()[0].drop_rate
    longer = [Setting(first, scale) for scale in sorted({1.0, *flags.mean_scales})]
    curve, rates = list(trial.search(maps["mean"], longer).values()), []
    for at in ns.grid():
        outputs = {name: trial.rewrite(models.at(at)) for name, models in maps.items()}
        systems = study.systems(trial.score(outputs, seed=flags.seed))
        matched = bleu_at(systems["ns"]["scores"]["accuracy"], curve)
        rates.append({"drop_rate": at.drop_rate, "systems": systems, "mean_shift_bleu": matched})
    binary.write(own.folder(NAME) / f"{NAME}.png", pictures.drop_rates(rates, curve))
    return own.finish(NAME, corpus, {"rates": rates, "longer_mean_shifts": curve})


if __name__ == "__main__":
    binary.main(run, Flags)
