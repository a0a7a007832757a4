"""Measures styles that are added with no training, against the number of examples.

    python -m experiments.add_style --data=TENSE_FOLDER --workdir=DIR --models MODEL [MODEL ...]

The models must not know the corpus's styles. Of each, edit is measured or, without it, NS.

    python -m experiments.add_style --data=PARADETOX_FOLDER --workdir=DIR --meaning --examples 300

counts the rewrites whose meaning turns round, when the edit method is given pairs as examples.
"""

import dataclasses
import pathlib
import re
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from etils import epath

import jaxstyle
from experiments import binary
from experiments.starter.tasks import columns
from jaxstyle.evaluation import Judges, evaluate
from jaxstyle.methods.ns.method import NS
from jaxstyle.model import Model
from jaxstyle.recipes import assembly
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus

_NEGATION = re.compile(r"n['’]t\b|\b(?:not|no|never|nothing|none|nobody|cannot|dont|cant)\b", re.I)
_SOURCES = 300


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """Adding the styles of a corpus to trained models.

    Attributes:
        data: A corpus folder with the new styles or, with `meaning`, train.csv and dev.csv.
        workdir: Receives results.json.
        models: Model folders. By default the starter.
        meaning: Counts reversals on dev, in place of the scores.
        examples: The numbers of examples of each style to try.
        priors: The NS shrinkages to try on dev, as numbers of examples that the corpus counts for.
        limit: Scores this many sentences of each style.
        seed: Draws the examples.
    """

    data: str
    workdir: epath.Path
    models: tuple[str, ...] = ()
    meaning: bool = False
    examples: tuple[int, ...] = (30, 100, 1000, 10_000)
    priors: tuple[int, ...] = (0, 100, 1000, 10_000, 1_000_000)
    limit: int = 1000
    seed: int = 0


def reversals(model: Model, sources: Sequence[str], to: str) -> dict[str, int]:
    """With no gate. Sentiment is judged by NS's classifier, which the edit method does not use."""
    results = model.rewrite(sources, to, method="edit", min_quality=0)
    changed = [(old, new.text) for old, new in zip(sources, results, strict=True) if new.edits]
    moods = [model.classify([pair[n] for pair in changed], "positive", "ns") for n in range(2)]
    negations = [len(_NEGATION.findall(new)) - len(_NEGATION.findall(old)) for old, new in changed]
    return {
        "Already": sum(each.status == "already" for each in results),
        "Changed": len(changed),
        "Negation added": sum(each > 0 for each in negations),
        "Negation lost": sum(each < 0 for each in negations),
        "Other sentiment": sum(old != new for old, new in zip(*moods, strict=True)),
    }


def meaning(flags: Flags) -> dict[str, Any]:
    """With the check of meaning, and without the examples' profiles, which turns it off."""
    train, dev = (columns(pathlib.Path(flags.data, f"{split}.csv")) for split in ("train", "dev"))
    model, (source, target) = jaxstyle.load(*flags.models[:1]), train
    sources = list(dict.fromkeys(dev[source]))[:_SOURCES]
    pairs = dict(zip(*train.values(), strict=True))
    results = {}
    for count in flags.examples:
        alone = {target: list(pairs.values())[:count]}
        for mode, texts in ("together", {source: list(pairs)[:count]} | alone), ("alone", alone):
            added = model.add_styles(texts)
            unchecked = dataclasses.replace(added, settings=model.settings)
            results[f"{count:,} {mode}"] = reversals(added, sources, target)
            results[f"{count:,} {mode}, unchecked"] = reversals(unchecked, sources, target)
    return results


def run(flags: Flags) -> dict[str, Any]:
    start = time.monotonic()
    return binary.write_results(flags.workdir, (meaning if flags.meaning else scored)(flags), start)


def learner(model: Model) -> Model:
    """With only the method that writes added styles, which need not be the model's default."""
    for name in ("edit", "ns"):
        if name in model.methods:
            return dataclasses.replace(model, methods={name: model.methods[name]})
    raise UserError("Only a model with the edit or ns method can add a style.")


def scored(flags: Flags) -> dict[str, Any]:
    corpus = read_corpus([flags.data])
    judges, (styles,) = Judges(corpus), corpus.attributes.values()
    rng = np.random.default_rng(flags.seed)
    pools = {name: rng.permutation(corpus.sentences("train", name)).tolist() for name in styles}

    def scores(base: Model, count: int, split: str, together: bool = True) -> dict[str, float]:
        if together:
            base = base.add_styles({name: pools[name][:count] for name in styles}, "new")
            outputs = assembly.transfer_split(base, corpus, split, flags.limit)
        else:
            models = {name: base.add_style(name, pools[name][:count]) for name in styles}
            outputs = {
                (source, name): assembly.bare(model).transfer(
                    corpus.sentences(split, source)[: flags.limit], name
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
    for model in map(learner, map(jaxstyle.load, flags.models or [None])):
        ((name, method),) = model.methods.items()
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
    return results


if __name__ == "__main__":
    binary.main(run, Flags)
