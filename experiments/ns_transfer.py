"""Trains an autoencoder, fits NS operators, and scores their transfers (Huang et al., section 4.3).

    python -m experiments.ns_transfer --flagfile=experiments/flags/yelp_gru.flags \\
        --data=CORPUS_FOLDER --workdir=DIR
"""

import dataclasses
import itertools
import time
from typing import Any, Literal

from etils import epath

from experiments import binary
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.recipes import assembly, autoencoder, operators
from jaxstyle.recipes.data import Data
from jaxstyle.text.corpus import read_corpus
from jaxstyle.transfer import Model


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(autoencoder.Settings):
    """The NS experiment.

    Attributes:
        data: Corpus folders, each FOLDER or ATTRIBUTE=FOLDER.
        workdir: Receives results.json, outputs/ and model/. The same command resumes.
        drop_rates: The shares of least confident sentences to try leaving out of the operators.
        scales: The strengths along the map to try. The paper's is 1.
        min_accuracy: Of the settings with this dev accuracy, the one with the best BLEU is chosen.
        map: ns, or the optimal-transport map or mean shift in its place.
        seed: Of the weights and the batches.
    """

    data: list[str]
    workdir: epath.Path
    drop_rates: tuple[float, ...] = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
    scales: tuple[float, ...] = (1.0, 1.25, 1.5, 1.75)
    min_accuracy: float = 80.0
    map: Literal["ns", "ot", "mean"] = "ns"
    seed: int = 0


def run(flags: Flags) -> dict[str, Any]:
    start = time.monotonic()
    corpus = read_corpus(flags.data)
    settings = binary.settings(flags)
    binary.claim(flags.workdir, {"corpus": corpus.digest, **settings})
    data, judges = Data.of(corpus), Judges(corpus)
    own = binary.part(flags, autoencoder.Settings)
    codec = autoencoder.train(data, own, flags.workdir / "autoencoder", flags.seed)

    def scored(model: Model, split: str) -> tuple[assembly.Outputs, dict[str, Any]]:
        outputs = assembly.transfer_split(model, corpus, split)
        options: dict[str, Any] = {"classifier_only": True, "baselines": False, "judges": judges}
        return outputs, evaluate(corpus, {"ns": outputs}, split=split, **options).summary

    rates = flags.drop_rates if flags.classifier_weight else (0.0,)
    fitted = dict(zip(rates, operators.fit(data, codec, rates), strict=True))

    def model_at(rate: float, scale: float) -> Model:
        methods = {"ns": dataclasses.replace(fitted[rate], kind=flags.map, scale=scale)}
        return assembly.assemble(data, methods, {**settings, "drop_rate": rate, "scale": scale})

    def scores(summary: dict[str, Any], rate: float, scale: float) -> dict[str, float]:
        return {"drop_rate": rate, "scale": scale, **summary["systems"]["ns"]["scores"]}

    grid = itertools.product(rates, sorted({1.0, *flags.scales}))
    dev = {at: scores(scored(model_at(*at), "dev")[1], *at) for at in grid}
    ranked = sorted(
        dev, key=lambda at: (-min(dev[at]["accuracy"], flags.min_accuracy), -dev[at]["bleu"])
    )
    best, unscaled = ranked[0], next(at for at in ranked if at[1] == 1)
    dataclasses.replace(model_at(*best), quality=dev[best]).save(flags.workdir / "model")

    split = "test" if len(corpus.test) else "dev"
    outputs, summary = scored(Model.load(flags.workdir / "model"), split)
    assembly.write_outputs(outputs, flags.workdir / "outputs" / split)
    results = {
        "settings": settings,
        "split": split,
        **scores(summary, *best),
        "reconstruction_bleu": autoencoder.reconstruct(
            codec, data, getattr(corpus, split).sentences
        )[1],
        "at_scale_1": scores(scored(model_at(*unscaled), split)[1], *unscaled),
        "dev": list(dev.values()),
        "evaluation": summary,
    }
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
