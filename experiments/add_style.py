"""Measures styles that are added with no training, against the number of examples.

    python -m experiments.add_style --data=TENSE_FOLDER --workdir=DIR --models MODEL [MODEL ...]

The models must not know the corpus's styles. Their default methods are measured.
"""

import dataclasses
import time
from typing import Any

import numpy as np
from etils import epath

import jaxstyle
from experiments import binary
from jaxstyle.evaluation import Judges, evaluate
from jaxstyle.methods.ns.method import NS
from jaxstyle.model import Model
from jaxstyle.recipes import assembly
from jaxstyle.text.corpus import read_corpus


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """Adding the styles of a corpus to trained models.

    Attributes:
        data: A corpus folder with the new styles.
        workdir: Receives results.json.
        models: Model folders.
        examples: The numbers of examples of each style to try.
        priors: The NS shrinkages to try on dev, as numbers of examples that the corpus counts for.
        limit: Scores this many sentences of each style.
        seed: Draws the examples.
    """

    data: str
    workdir: epath.Path
    models: list[str]
    examples: tuple[int, ...] = (30, 100, 1000, 10_000)
    priors: tuple[int, ...] = (0, 100, 1000, 10_000, 1_000_000)
    limit: int = 1000
    seed: int = 0


def run(flags: Flags) -> dict[str, Any]:
    start, corpus = time.monotonic(), read_corpus([flags.data])
    judges, (styles,) = Judges(corpus), corpus.attributes.values()
    rng = np.random.default_rng(flags.seed)
    pools = {name: rng.permutation(corpus.sentences("train", name)).tolist() for name in styles}

    def scores(base: Model, count: int, split: str, together: bool = True) -> dict[str, float]:
        if together:
            for name in styles:
                base = base.add_style(name, pools[name][:count], "new")
            outputs = assembly.transfer_split(base, corpus, split, flags.limit)
        else:
            models = {name: base.add_style(name, pools[name][:count]) for name in styles}
            outputs = {
                (source, name): model.transfer(
                    corpus.sentences(split, source)[: flags.limit], name, protect=False
                )
                for name, model in models.items()
                for source in styles
                if source != name
            }
        options: dict[str, Any] = {"classifier_only": True, "baselines": False, "resamples": 0}
        result = evaluate(
            corpus, {"": outputs}, split=split, limit=flags.limit, judges=judges, **options
        )
        return result.scores[""]

    results: dict[str, Any] = {}
    for model in map(jaxstyle.load, flags.models):
        name, method = next(iter(model.methods.items()))
        results[name] = {
            mode: {
                count: scores(model, count, "test", mode == "together") for count in flags.examples
            }
            for mode in ("together", "alone")
        }
        if isinstance(method, NS):
            results[name]["dev_g_score_by_prior"] = by_prior = {}
            for prior in flags.priors:
                shrunk = {name: dataclasses.replace(method, prior_examples=prior)}
                base = dataclasses.replace(model, methods=shrunk)
                by_prior[prior] = {n: scores(base, n, "dev")["g_score"] for n in flags.examples}
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
