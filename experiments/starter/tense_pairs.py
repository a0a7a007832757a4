"""Sentences in the past and in the present, made with spaCy's parser and LemmInflect.

It needs the `starter` extra and spaCy's model `en_core_web_sm`.
"""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import spacy

from experiments.starter.tense_verbs import Doubt, Verb, finite_verbs

TENSES = ("past", "present")


class Reading(NamedTuple):
    """A sentence and its finite verbs."""

    text: str
    verbs: list[Verb]

    def written(self, tenses: str | Iterable[str]) -> str:
        """In one tense, or with a tense for each verb."""
        each = [tenses] * len(self.verbs) if isinstance(tenses, str) else tenses
        text, done = "", 0
        for verb, tense in zip(self.verbs, each, strict=True):
            text += self.text[done : verb.start] + (verb.past if tense == "past" else verb.present)
            done = verb.end
        return text + self.text[done:]

    @property
    def tenses(self) -> list[str]:
        return sorted({verb.tense for verb in self.verbs} - {""})


def pairs(sentences: Iterable[str]) -> list[tuple[str, str]]:
    """(past, present) for each sentence that has a finite verb and a parse beyond doubt."""
    return [(r.written("past"), r.written("present")) for r in readings(sentences) if r.tenses]


def readings(sentences: Iterable[str]) -> Iterator[Reading]:
    for doc in _parser().pipe(sentences, batch_size=128):
        try:
            verbs = finite_verbs(doc)
        except Doubt:
            continue
        yield Reading(doc.text, verbs)


@functools.cache
def _parser() -> Any:
    return spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
