"""Trains the edit method with its default recipe, and measures it.

    python -m experiments.edit_transfer --data=CORPUS_FOLDER --workdir=DIR

It scores the test split at several strengths, and dev with each part of the score left out.
"""

import dataclasses
import time
from typing import Any

import numpy as np
from etils import epath

from experiments import binary
from jaxstyle.evaluation import Judges, evaluate
from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.edit.search import Effort
from jaxstyle.model import Model
from jaxstyle.recipes import assembly, editor
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import bundle
from jaxstyle.text.corpus import read_corpus

ABLATIONS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "the language model": {"fluency": 0.0, "misfit": 0.0, "ratio": 0.0, "out_of_place": 0.0},
    "the classifier": {"ratio": 1.0},
    "gap scores": {"fit": 0.0, "round_trip": 0.0, "salience": 0.0, "gain": 0.0},
    "likeness": {"likeness": 0.0, "edit": 0.0},
    "spelling": {"spelling": 0.0},
    "the cost of content": {"content": 0.0, "mark": 0.0},
    "the cost of stale words": {"stale": 0.0, "out_of_place": 0.0},
    "the cost of misfits": {"misfit": 0.0},
    "all edits but one": {"edits": 1},
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """The edit method on one corpus.

    Attributes:
        data: Corpus folders, each FOLDER or ATTRIBUTE=FOLDER.
        workdir: Receives results.json, outputs/ and model/. The same command resumes.
        strengths: Measured on test, beside the default of 1.
        ablation_sentences: Of each style's dev sentences; 0 skips the ablation.
        kept: A corpus folder of another attribute, whose judge tells how often that is kept.
        seed: Of the weights and the batches.
    """

    data: list[str]
    workdir: epath.Path
    strengths: tuple[float, ...] = (0.1, 0.2, 0.35, 0.6, 1.5, 2.5)
    ablation_sentences: int = 500
    kept: str | None = None
    seed: int = 0


def trained(flags: Flags, data: WordCorpus) -> Model:
    folder, start = flags.workdir / "model", time.monotonic()
    if not bundle.exists(folder):
        settings = editor.sized(data)
        methods = {"edit": editor.train(data, settings, flags.workdir / "editor", flags.seed)}
        record = {
            "editor": dataclasses.asdict(settings),
            "minutes": (time.monotonic() - start) / 60,
        }
        assembly.assemble(data.corpus, methods, record).save(folder)
    return Model.load(folder)


def without(model: Model, changes: dict[str, Any]) -> Model:
    whole = model.methods["edit"]
    assert isinstance(whole, Editor)
    weights = {k: v for k, v in changes.items() if k not in Effort._fields}
    effort = Effort(**{k: v for k, v in changes.items() if k in Effort._fields})
    lesser = dataclasses.replace(whole, overrides=weights, effort=effort)
    return dataclasses.replace(model, methods={"edit": lesser})


def run(flags: Flags) -> dict[str, Any]:
    start = time.monotonic()
    corpus = read_corpus(flags.data)
    binary.claim(flags.workdir, {"corpus": corpus.digest, "seed": flags.seed})
    model, judges = trained(flags, WordCorpus.of(corpus)), Judges(corpus)

    def scores(systems: dict[str, Any], split: str, limit: int | None = None) -> dict[str, Any]:
        options: dict[str, Any] = {"baselines": False, "resamples": 0, "joint": False}
        return evaluate(corpus, systems, split=split, limit=limit, judges=judges, **options).scores

    split = corpus.final_split
    curve = {
        str(strength): assembly.transfer_split(model, corpus, split, strength=strength)
        for strength in sorted({1.0, *flags.strengths})
    }
    assembly.write_outputs(curve["1.0"], flags.workdir / "outputs" / split)
    by_strength = scores(curve, split)
    results = {"settings": model.settings, "split": split, **by_strength["1.0"]}
    if flags.kept:
        other = Judges(read_corpus([flags.kept]))
        sources = [text for source, _ in curve["1.0"] for text in corpus.sentences(split, source)]
        outputs = [text for each in curve["1.0"].values() for text in each]
        before, after = (other.style_probabilities(t, 0).argmax(1) for t in (sources, outputs))
        results["other_attribute_kept"] = 100 * float(np.mean(before == after))
    results["by_strength"] = by_strength
    if limit := flags.ablation_sentences:
        ablated = {
            name: assembly.transfer_split(without(model, changes), corpus, "dev", limit)
            for name, changes in ABLATIONS.items()
        }
        results["dev_without"] = scores(ablated, "dev", limit)
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
