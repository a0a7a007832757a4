"""Trains an autoencoder, fits NS operators, and scores their transfers (Huang et al., section 4.3).

    python -m experiments.ns_transfer --flagfile=experiments/flags/yelp_gru.flags \\
        --data=CORPUS_FOLDER --workdir=DIR
"""

import dataclasses
import time
from typing import Any, Literal

from etils import epath

from experiments import binary
from experiments.style_matrix import search
from jaxstyle.evaluation.judges import Judges
from jaxstyle.model import Model
from jaxstyle.recipes import assembly, autoencoder
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import read_corpus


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
    drop_rates: tuple[float, ...] = search.DROP_RATES
    scales: tuple[float, ...] = (1.0, 1.25, 1.5, 1.75)
    min_accuracy: float = 80.0
    map: Literal["ns", "ot", "mean"] = "ns"
    seed: int = 0


def run(flags: Flags) -> dict[str, Any]:
    start = time.monotonic()
    corpus = read_corpus(flags.data)
    settings = binary.settings(flags)
    binary.claim(flags.workdir, {"corpus": corpus.digest, **settings})
    data, judges = WordCorpus.of(corpus), Judges(corpus)
    own = part(flags, autoencoder.Settings)
    codec = autoencoder.train(data, own, flags.workdir / "autoencoder", flags.seed)

    models = search.Models.fit(data, codec, settings, flags.drop_rates).changed(kind=flags.map)
    dev = search.Trial(corpus, judges, "dev").search(models, models.grid(flags.scales))
    best = search.best_bleu(dev, flags.min_accuracy)
    unscaled = search.best_bleu(search.unscaled(dev), flags.min_accuracy)
    dataclasses.replace(models.at(best), quality=dev[best]).save(flags.workdir / "model")

    final = search.Trial.final(corpus, judges)
    outputs = final.rewrite(Model.load(flags.workdir / "model"))
    assembly.write_outputs(outputs, flags.workdir / "outputs" / final.split)
    evaluation = final.score({"ns": outputs})
    results = {
        "settings": settings,
        "split": final.split,
        **best._asdict(),
        **evaluation.scores["ns"],
        "reconstruction_bleu": autoencoder.reconstruct(
            codec, data, getattr(corpus, final.split).sentences
        )[1],
        "at_scale_1": final.search(models, [unscaled])[unscaled],
        "dev": list(dev.values()),
        "evaluation": evaluation.summary,
    }
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
