"""The texts that the suite times, all drawn from one corpus."""

import csv
import dataclasses
import functools
import random
from pathlib import Path

from jaxstyle.nn.batches import Encoded
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import Corpus, CorpusBuilder, read_corpus
from jaxstyle.text.vocabulary import Vocabulary

VOCABULARIES = (9_000, 50_000)
LONG_LINE = 10  # Sentences.
EVALUATED = 10_000  # The joint score encodes every sentence with a pretrained model.
STYLES = ("negative", "positive")
_ENDING = 3  # Words.
_COMMON_WORDS = 300  # These keep their spelling in the corpus of many words.


@dataclasses.dataclass(frozen=True)
class Inputs:
    """Sentences of a sentiment corpus, in sizes up to `largest`, and a folder for files.

    An evaluation scores `evaluated` sentences at most.
    """

    data: str
    largest: int
    folder: Path
    evaluated: int = EVALUATED

    def sizes(self, least: int = 1, most: int | None = None) -> list[int]:
        """1, 1,000, 10,000 and 100,000 where `largest` is 100,000."""
        every = (1, self.largest // 100, self.largest // 10, self.largest)
        return sorted({max(n, 1) for n in every if least <= n <= (most or self.largest)})

    @functools.cached_property
    def corpus(self) -> Corpus:
        return read_corpus([self.data])

    def sentences(self, count: int, style: str = STYLES[0]) -> list[str]:
        """Distinct ones as far as the corpus has them. Each count gets another draw."""
        pool = self.corpus.sentences("train", style)
        return (random.Random(count).sample(pool, len(pool)) * (count // len(pool) + 1))[:count]

    def lines(self, count: int, long: bool = False) -> list[str]:
        """Raw lines with `count` negative sentences in all."""
        raw, each = [s.capitalize() for s in self.sentences(count)], LONG_LINE if long else 1
        return [" ".join(raw[start : start + each]) for start in range(0, count, each)]

    def file(self, count: int, long: bool = False) -> Path:
        return self._written(f"{count}{'-long' * long}.txt", self.lines(count, long))

    def mixed_file(self, count: int) -> Path:
        """Raw lines of both styles in turn."""
        pairs = zip(*(self.sentences(count // 2, style) for style in STYLES), strict=True)
        return self._written(f"{count}-mixed.txt", [s.capitalize() for pair in pairs for s in pair])

    def pairs(self, count: int) -> tuple[Path, Path]:
        """A table of pairs with distinct sources, and the prefix of unrelated "rewrites" of them.

        A target is its source with the last words of a positive sentence in place of its own.
        """
        others = dict(zip(*(self.sentences(count, style) for style in STYLES), strict=True))
        rows = {
            source: target
            for source, other in others.items()
            if (target := " ".join(source.split()[:-_ENDING] + other.split()[-_ENDING:])) != source
        }
        table = self.folder / f"pairs-{count}.csv"
        with open(table, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([STYLES, *rows.items()])
        self._written(f"pairs-{count}.{STYLES[0]}.txt", [others[source] for source in rows])
        return table, table.with_suffix("")

    def corpus_folder(self, count: int) -> Path:
        for style in STYLES:
            self._written(f"{count}/train.{style}.txt", self.sentences(count // 2, style))
        return self.folder / str(count)

    def outputs(self) -> Path:
        """The prefix of a system that "rewrites" each test sentence as an unrelated one."""
        for source, target in (STYLES, STYLES[::-1]):
            count = len(self.corpus.sentences("test", source))
            self._written(f"unrelated.{source}.txt", self.sentences(count, target))
        return self.folder / "unrelated"

    def training(self, words: int) -> WordCorpus:
        """The largest size with this many words, if need be by giving rare words many spellings."""
        builder, rng = CorpusBuilder(), random.Random(0)
        drawn = {style: self.sentences(self.largest // 2, style) for style in STYLES}
        known = Vocabulary.build(each for own in drawn.values() for each in own)
        spellings = 1 if words <= len(known) else 3 * words // len(known)
        rare = set(known.words[_COMMON_WORDS:])

        def respelled(sentence: str) -> str:
            pairs = ((word, rng.randrange(spellings)) for word in sentence.split())
            return " ".join(f"{w}{n}" if n and w in rare else w for w, n in pairs)

        for style, own in drawn.items():
            builder.add("style", style, "train", map(respelled, own))
        corpus = builder.build()
        vocabulary = Vocabulary.build(corpus.train.sentences, 1, words)
        train, dev = (
            Encoded.from_text(s.sentences, vocabulary) for s in (corpus.train, corpus.dev)
        )
        return WordCorpus(corpus, vocabulary, train, dev)

    def _written(self, name: str, lines: list[str]) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path
