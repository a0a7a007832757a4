"""The paper's question put to the untouched BART: what does the covariance add to a mean shift?"""

import dataclasses
import itertools
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import jaxstyle
from experiments import add_style, binary, verdicts
from experiments.style_matrix import corpora, search, study, token_maps
from experiments.style_matrix.search import Setting, Trial
from experiments.style_matrix.study import COPY, RECONSTRUCTION, Results
from experiments.style_matrix.token_maps import IDLE, TokenMaps, Way
from experiments.style_matrix.token_states import Autoencoder
from jaxstyle.evaluation import reading
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.results import difference
from jaxstyle.methods.seq2seq import base, prose
from jaxstyle.recipes.assembly import Outputs
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus

NAME = "pretrained"
BEST_MAP, ADD_STYLE, UNGATED = "best_map", "add_style", "add_style_ungated"
_VERDICTS = Path(__file__).parents[1] / "results" / study.PAPER / f"{NAME}_verdicts.csv"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """Maps of a pretrained encoder's token states, at equal accuracy and beside `add-style`.

    Attributes:
        yelp: The corpus of attitude.
        yelp_tense: The corpus of tense.
        workdir: A local folder for moments, rewrites, sheets and results.
        verdicts: The table of blind verdicts, which gains those that are read.
        base: A BART, as a folder or a name on the hub.
        model: The folder of the model that adds the styles. By default the starter.
        examples: The training sentences of each style, for the maps and `add-style` alike.
        shrinkage: Of each style matrix, towards a multiple of the identity.
        scales: Those to try on dev, for NS and optimal transport.
        mean_scales: Those for the mean shift.
        tense_accuracy: The dev accuracy at which the maps are compared on tense.
        attitude_accuracy: That on attitude.
        dev_sentences: How many of each style the scales are tried on.
        test_sentences: How many of each style are scored. None is all.
        read_sentences: How many further dev sentences of each style are read.
        seed: Draws the examples.
    """

    yelp: str
    yelp_tense: str
    workdir: Path
    verdicts: Path = _VERDICTS
    base: str = base.DEFAULT
    model: str | None = None
    examples: int = 1500
    shrinkage: float = 0.01
    scales: tuple[float, ...] = (1.0, 1.5, 2.0, 2.5, 3.0)
    mean_scales: tuple[float, ...] = (1.0, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0)
    tense_accuracy: float = 80.0
    attitude_accuracy: float = 50.0
    dev_sentences: int = 500
    test_sentences: int | None = None
    read_sentences: int = 50
    seed: int = 0


class Study(study.Study):
    places = (*study.Study.places, "verdicts", "base", "model")


def scale_at(accuracy: float, curve: search.Tried) -> float:
    """Where a curve reaches an accuracy with its best BLEU, between two of its rising scales.

    If it never does, that is the scale which comes nearest.
    """
    best = search.best_bleu(curve, accuracy)
    short = [at for at in curve if at.scale < best.scale and curve[at]["accuracy"] < accuracy]
    if not short or curve[best]["accuracy"] < accuracy:
        return best.scale
    ends = short[-1], min(at for at in curve if at > short[-1])
    accuracies = [curve[at]["accuracy"] for at in ends]
    return round(float(np.interp(accuracy, accuracies, [at.scale for at in ends])), 2)


def _sources(corpus: Corpus, split: str, stop: int | None, start: int = 0) -> Outputs:
    directions = itertools.permutations(corpora.styles(corpus))
    found = {(a, b): corpus.sentences(split, a)[start:stop] for a, b in directions}
    if not all(found.values()):
        raise UserError(f"Each style needs more than {start} {split} sentences, and some to use.")
    return found


def _curves(flags: Flags, maps: TokenMaps, dev: Trial) -> dict[str, search.Tried]:
    """Each map's scores by rising scale, from 0."""
    sources, curves = _sources(dev.corpus, dev.split, dev.limit), {}
    idle = maps.rewrite(sources, [IDLE])
    for kind, scales in {"ns": flags.scales, "ot": flags.scales, "mean": flags.mean_scales}.items():
        outputs = idle | maps.rewrite(sources, [(kind, scale) for scale in sorted(set(scales))])
        curves[kind] = {
            Setting(scale=scale): {"scale": scale} | dev.score({"": own}, resamples=0).scores[""]
            for (_, scale), own in outputs.items()
        }
    return curves


def _tested(maps: TokenMaps, final: Trial, scales: Mapping[str, float]) -> Results:
    """Each map's scores at its scale, its lead over the mean shift, and the controls' scores."""
    sources = _sources(final.corpus, final.split, final.limit)
    ways = {RECONSTRUCTION: IDLE} | {kind: (kind, scale) for kind, scale in scales.items()}
    outputs = maps.rewrite(sources, list(ways.values()))
    scored = final.score({COPY: sources} | {name: outputs[way] for name, way in ways.items()})
    systems = study.systems(scored)
    for kind, scale in scales.items():
        systems[kind]["scale"] = scale
        if kind != "mean":
            systems[kind]["lead"] = difference(scored.measures[kind], scored.measures["mean"])
    return systems


def _added(
    model: str | None, examples: Mapping[str, list[str]], sources: Outputs
) -> dict[str, list[str]]:
    """By `add-style` with its gate and, like the maps, without."""
    new = add_style.learner(jaxstyle.load(model)).add_styles(
        {f"new_{name}": own for name, own in examples.items()}
    )
    return {
        name: [
            token_maps.in_corpus_spelling(text)
            for (source, target), own in sources.items()
            for text in new.transfer(own, f"new_{target}", source=f"new_{source}", min_quality=bar)
        ]
        for name, bar in {ADD_STYLE: None, UNGATED: 0}.items()
    }


def _items(sources: Outputs, rewrites: list[str]) -> list[reading.Item]:
    cases = [(text, target) for (_, target), own in sources.items() for text in own]
    return [
        reading.Item(prose.of_text(text), target, prose.of_text(rewrite))
        for (text, target), rewrite in zip(cases, rewrites, strict=True)
    ]


def _attribute(
    flags: Flags, coder: Autoencoder, corpus: Corpus, accuracy: float
) -> tuple[Results, dict[str, list[reading.Item]]]:
    """The scores, and what is to be read: the setting with the best dev G-score, and add-style."""
    unseen = _sources(
        corpus, "dev", flags.dev_sentences + flags.read_sentences, flags.dev_sentences
    )
    folder, examples = flags.workdir / study.PAPER / NAME / "kept", {}
    for name in corpora.styles(corpus):
        drawn = np.random.default_rng(flags.seed).permutation(corpus.sentences("train", name))
        examples[name] = drawn[: flags.examples].tolist()
    maps, judges = TokenMaps(coder, examples, flags.shrinkage, folder), Judges(corpus)
    curves = _curves(flags, maps, Trial(corpus, judges, "dev", flags.dev_sentences))
    scales = {kind: scale_at(accuracy, curve) for kind, curve in curves.items()}
    final = Trial(corpus, judges, corpus.final_split, flags.test_sentences)
    g_scores = {(k, at.scale): own[at]["g_score"] for k, own in curves.items() for at in own}
    best: Way = max(g_scores, key=g_scores.__getitem__)
    inputs = (flags.model, examples, unseen)
    rewrites = {
        BEST_MAP: list(itertools.chain(*maps.rewrite(unseen, [best])[best].values())),
        **token_maps.kept(folder, (ADD_STYLE, inputs), lambda: _added(*inputs)),
    }
    items = {name: _items(unseen, own) for name, own in rewrites.items()}
    read: Results = {
        name: {"unchanged": 100 * sum(each.rewrite == each.source for each in own) / len(own)}
        for name, own in items.items()
    }
    read[BEST_MAP] |= {"kind": best[0], "scale": best[1]}
    dev = {kind: list(curve.values()) for kind, curve in curves.items()}
    results = {"corpus": corpus.digest, "dev": dev, "systems": _tested(maps, final, scales)}
    return results | {"read": read}, items


def run(flags: Flags) -> Results:
    """The scores are written before the reading, which ends the run if a sheet has no answers."""
    if min(flags.examples, flags.dev_sentences, flags.read_sentences) < 1:
        raise UserError("--examples, --dev_sentences and --read_sentences must be at least 1.")
    own, start, found = Study(flags), time.monotonic(), corpora.read(flags)
    coder, folder = Autoencoder(base.find(flags.base)), own.folder(NAME)
    results: Results = {"settings": own.settings, "base": coder.base.name.sha256}
    items: dict[tuple[str, str], list[reading.Item]] = {}
    for attribute, corpus in {"tense": found["yelp_tense"], "attitude": found["yelp"]}.items():
        accuracy = getattr(flags, f"{attribute}_accuracy")
        results[attribute], read = _attribute(flags, coder, corpus, accuracy)
        items |= {(attribute, name): each for name, each in read.items()}
    binary.write_results(folder, results, start)
    letters = verdicts.of(set().union(*items.values()), flags.verdicts, Path(folder))
    for (attribute, name), each in items.items():
        results[attribute]["read"][name] |= reading.shares("".join(map(letters.__getitem__, each)))
    return binary.write_results(folder, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
