"""One move by a word method: which sentences need it, their rewrites, and the evidence for each."""

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxstyle.methods import gate, meaning, tenses, word_evidence
from jaxstyle.methods.drafts import Draft, Moved
from jaxstyle.methods.interface import Evidence, Move, Options, Sentence
from jaxstyle.methods.word_evidence import Seen, Stale
from jaxstyle.nn.batches import Encoded
from jaxstyle.text.vocabulary import UNKNOWN, UNKNOWN_WORD, Vocabulary

if TYPE_CHECKING:
    from jaxstyle.methods.words import Ids, Read, WordMethod

_NEUTRAL = 0.75  # A sentence is neutral if no word leans this far to the source, in nats,
_UNSURE = -1.5  # and the classifier's log-odds of the target are above this.
_MIXED = 1.5  # It is mixed if a word leans this far to the source,
_MIXED_SHARE = 0.35  # and that is this much of `Stale.share_N`,
_PLAINLY_MIXED = 2.5  # or if one leans this far.
_SECOND_TRY = 4  # The versions asked for, of a sentence whose first ones all lost a verb.


class Text(NamedTuple):
    """A sentence's present version."""

    ids: "Ids"
    sentence: Sentence

    def spelt(self, vocabulary: Vocabulary, ids: "Ids | None" = None) -> list[str]:
        """Its words, or those of a rewrite, with the unknown ones as the sentence has them."""
        unknown = (t.text for t in self.sentence.tokens if t.text not in vocabulary)
        ids = self.ids if ids is None else ids
        return [next(unknown, UNKNOWN_WORD) if n == UNKNOWN else vocabulary.words[n] for n in ids]


@dataclasses.dataclass(frozen=True)
class Way:
    """A move's way from one source style: the given one, or the target's likeliest rival."""

    method: "WordMethod"
    move: Move
    source: str
    options: Options

    def moved(self, texts: list[Text], read: "Read", chances_NxS: np.ndarray) -> list[Moved["Ids"]]:
        seen, given = self._seen(read, chances_NxS), self.move.source
        if given == self.move.target:
            leaving, wanted = dict.fromkeys(range(len(texts)), gate.GIVEN), []
        else:
            leaving, neutral = self._leaving(texts, seen, chances_NxS.argmax(1) == self._target)
            spared = neutral if given else set(leaving)
            wanted = [n for n in range(len(texts)) if n not in spared and self.options.strength]
        found = self._rewrites([texts[n] for n in wanted], seen.take(wanted))
        rewrites = dict(zip(wanted, found, strict=True))
        evidence = [leaving.get(n, gate.UNMADE) for n in range(len(texts))]
        left = _drafts([text.ids for text in texts], seen, evidence)
        return [Moved(rewrites.get(n, []), left[n], n in leaving) for n in range(len(texts))]

    @property
    def _target(self) -> int:
        return self.move.styles.index(self.move.target)

    @property
    def _tense(self) -> str | None:
        """The target, if it is an English tense whose rules hold."""
        holds = not self.method.bare and tenses.applies(self.move.styles, self.method.vocabulary)
        return self.move.target.casefold() if holds else None

    def _seen(self, read: "Read", chances_NxS: np.ndarray) -> Seen:
        others_N = np.logaddexp.reduce(np.delete(chances_NxS, self._target, 1), axis=1)
        return Seen(read, chances_NxS[:, self._target] - others_N)

    def _leaving(
        self, texts: list[Text], seen: Seen, passed_N: np.ndarray
    ) -> tuple[dict[int, Evidence], set[int]]:
        """The sentences that may need no change, with the evidence; and the neutral among them."""
        styles, tense = self.move.styles, self._tense
        rows = np.flatnonzero(passed_N | (seen.odds_N > _UNSURE)).tolist()
        if not rows:
            return {}, set()
        own = seen.take(rows)
        stale = Stale.of(own, self.method.leans(own.read, styles, self.source, self.move.target))
        neutral_N = stale.nats_N * max(self.options.strength, 1) < _NEUTRAL
        mixed_N = (stale.nats_N > _MIXED) & (stale.share_N > _MIXED_SHARE)
        mixed_N |= stale.nats_N > _PLAINLY_MIXED
        neutral_N &= not (self.method.bare or tense)
        mixed_N &= not self.method.bare
        if tense:
            vocabulary = self.method.vocabulary
            mixed_N |= [tenses.needs_change(texts[n].spelt(vocabulary), tense) for n in rows]
        evidence = word_evidence.of_leaving(own, stale)
        left = np.flatnonzero((passed_N[rows] | neutral_N) & ~mixed_N)
        return {rows[k]: evidence[k] for k in left}, {rows[k] for k in np.flatnonzero(neutral_N)}

    def _rewrites(self, texts: list[Text], seen: Seen) -> list[list[Draft["Ids"]]]:
        found = self._versions(texts, seen.read)
        rewrites: list[list[Draft[Ids]]] = [[] for _ in texts]
        if owners := [n for n, own in enumerate(found) for _ in own]:
            flat = [ids for own in found for ids in own]
            read = self.method.read(Encoded.from_ids(flat))
            after = self._seen(read, self.method.log_chances(read, self.move.styles))
            evidence = self.method.evidence(seen.take(owners), after, self.source, self.move.target)
            if tense := self._tense:
                vocabulary = self.method.vocabulary
                for n, ids, own in zip(owners, flat, evidence, strict=True):
                    old, new = texts[n].spelt(vocabulary), texts[n].spelt(vocabulary, ids)
                    own |= tenses.doubts(old, new, tense)
            for n, draft in zip(owners, _drafts(flat, after, evidence), strict=True):
                rewrites[n].append(draft)
        return rewrites

    def _versions(self, texts: list[Text], read: "Read") -> list[list["Ids"]]:
        """Each sentence's best rewrites; for a tense, the best that keep their verbs."""
        n_best = self.options.n_best
        if not (tense := self._tense):
            return self._search(texts, read, n_best)
        found: list[list[Ids]] = [[] for _ in texts]
        first = max(n_best, self.method.free_versions)
        for count in sorted({first, max(first, _SECOND_TRY)}):
            rows = [n for n, own in enumerate(found) if not own]
            versions = self._search([texts[n] for n in rows], read.take(rows), count)
            for n, own in zip(rows, versions, strict=True):
                found[n] = self._with_own_verbs(texts[n], own, tense)[:n_best]
        return found

    def _search(self, texts: list[Text], read: "Read", count: int) -> list[list["Ids"]]:
        if not texts:
            return []
        options = self.options._replace(n_best=count)
        found = self.method.search(read, self.source, self.move.target, options)
        keep = meaning.kept(options.profiles, self.source, self.move.target)
        return meaning.faithful(self.method, keep, [text.ids for text in texts], found)

    def _with_own_verbs(self, text: Text, versions: list["Ids"], tense: str) -> list["Ids"]:
        """Those that leave no verb behind come first."""
        vocabulary = self.method.vocabulary
        old = text.spelt(vocabulary)
        kept = (tenses.kept(old, text.spelt(vocabulary, ids), tense) for ids in versions)
        distinct = dict.fromkeys(tuple(words) for words in kept if words)
        known = (each for each in distinct if all(w in vocabulary for w in set(each) - set(old)))
        ranked = sorted(known, key=lambda words: tenses.unfinished(words, tense))
        return list(map(vocabulary.encode, ranked))


def _drafts(texts: list["Ids"], seen: Seen, evidence: list[Evidence]) -> list[Draft["Ids"]]:
    chances = np.exp(-np.logaddexp(0, -seen.odds_N)).tolist()
    return list(map(Draft, texts, chances, evidence))
