"""Training the seq2seq method: on a corpus's pairs, and on pairs that it makes of the rest."""

import dataclasses
import itertools
from typing import cast

import jax
import numpy as np

from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.seq2seq import base, classifier, prose
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.recipes import adapter, distilling, lessons
from jaxstyle.recipes.job import Job
from jaxstyle.recipes.self_training import Maker
from jaxstyle.text import verbs
from jaxstyle.text.audit import MIN_SENTENCES
from jaxstyle.text.corpus import Corpus
from jaxstyle.text.pairs import Pair
from jaxstyle.training import clock
from jaxstyle.training.clock import Deadline

SHARE = 2.8
_DISTILLING_SECONDS, _CHECK_SECONDS = 90.0, 8.0
_PLAIN = 0.95
_CLASSIFIED_A_MINUTE = 2500  # Sentences of each style that the classifier learns from.


def unpaired_directions(corpus: Corpus) -> list[tuple[str, str]]:
    """Those between styles that both have sentences which came from no pair."""
    return [
        direction
        for styles in corpus.attributes.values()
        for direction in itertools.permutations(
            [style for style in styles if len(corpus.unpaired(style)) >= MIN_SENTENCES], 2
        )
    ]


def needs(corpus: Corpus) -> list[str]:
    return ["edit"] if unpaired_directions(corpus) else []


def find_base(name: str | None) -> base.Base:
    return base.find(name or base.DEFAULT)


def learn(job: Job) -> Seq2Seq:
    pretrained, corpus, end = find_base(job.base), job.corpus, job.deadline
    job.record["adapter"] = dataclasses.asdict(adapter.Settings())
    given = lessons.varied(lessons.written(corpus.pairs["train"]), job.seed)
    unpaired = unpaired_directions(corpus)
    directions = {(pair.source_style, pair.target_style) for pair in given} | set(unpaired)
    styles = tuple(itertools.chain.from_iterable(corpus.attributes.values()))
    fields = styles, tuple(sorted(directions)), _classifier(job, pretrained)
    untrained = Seq2Seq(pretrained.name, {}, *fields, keeps_verbs=keep_verbs(given))
    if not unpaired:
        return _sharpened(job, _trained(job, untrained, given, "adapter", end), given)
    maker = Maker(job, cast(Editor, job.trained["edit"]), unpaired)
    noisy = lessons.varied(maker.back_translated(untrained, end.part(0.05)), job.seed)
    student = _trained(job, untrained, given + noisy, "student", end.part(0.3))
    chosen = lessons.varied(maker.chosen(dataclasses.replace(student), end.part(0.52)), job.seed)
    return _trained(job, student, given + (chosen or noisy), "adapter", end)


def keep_verbs(pairs: list[Pair]) -> bool:
    """Whether those between past and present, if there are any, change only English verbs."""
    own = [pair for pair in pairs if verbs.is_tense(pair[2:])]
    return sum(verbs.keeps_verbs(old, new, to) for old, new, _, to in own) >= _PLAIN * len(own)


def _trained(
    job: Job, old: Seq2Seq, pairs: list[Pair], name: str, end: Deadline, rate: float = 1.0
) -> Seq2Seq:
    jax.clear_caches()  # The compiled code of the stages before takes hundreds of megabytes.
    settings = adapter.Settings()
    settings = dataclasses.replace(settings, learning_rate=rate * settings.learning_rate)
    params = adapter.train(
        old.base, old.styles, pairs, settings, job.folder / name, job.seed, end, old.params
    )
    return dataclasses.replace(old, params=params)


def _sharpened(job: Job, method: Seq2Seq, given: list[Pair]) -> Seq2Seq:
    """Distils in the time that is left, and keeps the result if held-out pairs agree."""
    checks = lessons.written(job.corpus.pairs["dev"])
    if not checks or job.deadline.left() < _DISTILLING_SECONDS:
        return method
    teacher, end = dataclasses.replace(method), job.deadline.earlier(_CHECK_SECONDS)
    before = distilling.held_out_bleu(teacher, checks)
    pairs = distilling.distilled(job, teacher, given, end.part(0.55))
    del teacher  # With its merged weights.
    if not pairs:
        return method
    new = _trained(job, method, lessons.varied(pairs, job.seed), "distilled", end, 0.5)
    after = distilling.held_out_bleu(new, checks)
    clock.say(f"Held-out BLEU was {before:.1f}, and is {after:.1f} when distilled.")
    return new if after > before else method


def _classifier(job: Job, pretrained: base.Base) -> np.ndarray:
    rng, most = np.random.default_rng(job.seed), round(_CLASSIFIED_A_MINUTE * max(job.minutes, 1))

    def drawn(style: str) -> list[str]:
        own = job.corpus.raw_sentences("train", style)
        return [prose.of_text(own[n]) for n in rng.permutation(len(own))[:most]]

    attributes = job.corpus.attributes.values()
    return np.hstack(
        [classifier.fit(list(map(drawn, own)), pretrained.speller) for own in attributes]
    )
