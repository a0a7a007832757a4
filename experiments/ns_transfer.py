"""Trains an autoencoder, fits NS operators, and scores their transfers (Huang et al., section 4.3).

    python -m experiments.ns_transfer --flagfile=experiments/flags/yelp_gru.flags \\
        --data=CORPUS_FOLDER --workdir=DIR
"""

import dataclasses
import time
from pathlib import Path
from typing import Any, Literal

from experiments import binary
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.recipes import assembly, autoencoder, operators
from jaxstyle.recipes.data import Data
from jaxstyle.text.corpus import read_corpus
from jaxstyle.training import checkpoints
from jaxstyle.transfer import Model


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(autoencoder.Settings):
    """The NS experiment.

    Attributes:
        data: Corpus folders, each FOLDER or ATTRIBUTE=FOLDER.
        workdir: Receives results.json, outputs/ and model/. The same command resumes.
        drop_rates: The shares of least confident sentences to try leaving out of the operators.
        min_accuracy: The drop rate chosen has the best dev BLEU of those with this dev accuracy.
        map: ns, or the optimal-transport map or mean shift in its place.
        seed: Of the weights and the batches.
    """

    data: list[str]
    workdir: Path
    drop_rates: tuple[float, ...] = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
    min_accuracy: float = 80.0
    map: Literal["ns", "ot", "mean"] = "ns"
    seed: int = 0


def run(flags: Flags) -> dict[str, Any]:
    start = time.monotonic()
    corpus = read_corpus(flags.data)
    settings = binary.settings(flags)
    checkpoints.claim(flags.workdir, {"corpus": corpus.digest, **settings})
    data, judges = Data.of(corpus), Judges(corpus)
    own = binary.part(flags, autoencoder.Settings)
    codec = autoencoder.train(data, own, flags.workdir / "autoencoder", flags.seed)

    def scored(model: Model, split: str) -> tuple[assembly.Outputs, dict[str, Any]]:
        outputs = assembly.transfer_split(model, corpus, split)
        options: dict[str, Any] = {"classifier_only": True, "baselines": False, "judges": judges}
        return outputs, evaluate(corpus, {"ns": outputs}, split=split, **options).summary

    rates = flags.drop_rates if flags.classifier_weight else (0.0,)
    models, dev = {}, {}
    for rate, fitted in zip(rates, operators.fit(data, codec, rates), strict=True):
        methods = {"ns": dataclasses.replace(fitted, kind=flags.map)}
        models[rate] = assembly.assemble(data, methods, {**settings, "drop_rate": rate})
        dev[rate] = scored(models[rate], "dev")[1]["systems"]["ns"]["scores"]
    rate = max(rates, key=lambda r: (min(dev[r]["accuracy"], flags.min_accuracy), dev[r]["bleu"]))
    dataclasses.replace(models[rate], quality={"ns": dev[rate]}).save(flags.workdir / "model")

    split = "test" if len(corpus.test) else "dev"
    outputs, summary = scored(Model.load(flags.workdir / "model"), split)
    assembly.write_outputs(outputs, flags.workdir / "outputs" / split)
    results = {
        "settings": settings,
        "split": split,
        "drop_rate": rate,
        **summary["systems"]["ns"]["scores"],
        "reconstruction_bleu": {
            name: autoencoder.reconstruct(codec, data, getattr(corpus, name).sentences)[1]
            for name in {"dev": 0, split: 0}
        },
        "dev_by_drop_rate": dev,
        "evaluation": summary,
    }
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
