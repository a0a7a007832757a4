"""The autoencoder of section 4.2: all of Yelp, and no loss but reconstruction."""

import dataclasses

from experiments.style_matrix import corpora, study
from experiments.style_matrix.search import Models
from jaxstyle.recipes.word_corpus import WordCorpus


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(study.Flags):
    """An autoencoder that sees no label.

    Attributes:
        yelp: A corpus with the styles negative and positive.
        yelp_tense: One with the styles past and present.
        yelp_stars: One with the styles 1, 2, 4 and 5, and perhaps 3.
    """

    yelp: str
    yelp_tense: str
    yelp_stars: str
    classifier_weight: float = dataclasses.field(default=0.0, init=False)


class Unsupervised(study.Study):
    def __init__(self, flags: Flags):
        super().__init__(flags)
        self.parts = corpora.read(flags)
        self.data = WordCorpus.of(corpora.joined(self.parts), flags)
        self.codec = self.autoencoder("unsupervised", self.data)

    def labelled(self, labels: corpora.Labels) -> WordCorpus:
        return corpora.labelled_part(self.data, corpora.relabelled(self.data.corpus, labels))

    def models(self, labels: corpora.Labels) -> Models:
        """With operators from all the training sentences that have these labels."""
        return Models.fit(self.labelled(labels), self.codec, self.settings)
