"""Table 6: the size of each corpus."""

import dataclasses

from etils import epath

from experiments import binary
from experiments.style_matrix import corpora, study
from jaxstyle.recipes.word_corpus import VocabularySettings, WordCorpus
from jaxstyle.text.corpus import SPLITS, Corpus


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(VocabularySettings):
    """The corpora of the other binaries.

    Attributes:
        yelp: Negative and positive.
        yelp_tense: Past and present.
        yelp_stars: Ratings from 1 to 5.
        amazon: Negative and positive.
        amazon_tense: Past and present.
        workdir: Receives style_matrix/table_6/.
    """

    yelp: str
    yelp_tense: str
    yelp_stars: str
    amazon: str
    amazon_tense: str
    workdir: epath.Path


def statistics(corpus: Corpus, words: VocabularySettings) -> study.Results:
    """The vocabulary of a model of this corpus alone, and each style's sentences by split."""
    return {
        "vocabulary": len(WordCorpus.of(corpus, words).vocabulary),
        "sentences": {
            style: {split: len(corpus.sentences(split, style)) for split in SPLITS}
            for style in corpora.styles(corpus)
        },
    }


def run(flags: Flags) -> study.Results:
    own, parts = study.Study(flags), corpora.read(flags)
    results = {"corpora": {name: statistics(corpus, flags) for name, corpus in parts.items()}}
    return own.finish("table_6", corpora.joined(parts), results)


if __name__ == "__main__":
    binary.main(run, Flags)
