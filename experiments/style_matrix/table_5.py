"""Table 5: tense on Yelp by Amazon's operators, and attitude on Amazon by Yelp's."""

import dataclasses
from typing import NamedTuple

from experiments import binary
from experiments.style_matrix import corpora, study, tuning
from experiments.style_matrix.search import Models, Trial
from jaxstyle.evaluation.judges import Judges
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import Corpus

NAME = "table_5"
# For each attribute, the corpus whose labels the model sees, and the one that it rewrites.
SEEN = {"attitude": "yelp", "tense": "amazon_tense"}
UNSEEN = {"attitude": "amazon", "tense": "yelp_tense"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(tuning.Rules):
    """One autoencoder for two domains.

    Attributes:
        yelp: A corpus with the styles negative and positive, which the model learns from.
        amazon_tense: One of another domain with past and present, which it learns from too.
        yelp_tense: Past and present in the first domain. The autoencoder sees no label of these.
        amazon: Negative and positive in the second domain, likewise.
    """

    yelp: str
    amazon_tense: str
    yelp_tense: str
    amazon: str


class Domains(NamedTuple):
    """Each corpus in Yelp's spelling, and all of them together."""

    parts: dict[str, Corpus]
    whole: Corpus

    @classmethod
    def read(cls, flags: Flags) -> "Domains":
        parts = {
            name: corpora.respelled(corpus) if name.startswith("amazon") else corpus
            for name, corpus in corpora.read(flags).items()
        }
        return cls(parts, corpora.joined(parts))

    def labelled_by(self, parts: dict[str, str]) -> Corpus:
        return corpora.relabelled(self.whole, corpora.labels_of(**parts))


def run(flags: Flags) -> study.Results:
    own, domains = study.Study(flags), Domains.read(flags)
    data = WordCorpus.of(domains.labelled_by(SEEN), flags)
    codec = own.autoencoder("two_domains", data)

    def models(parts: dict[str, str]) -> Models:
        labelled = corpora.labelled_part(data, domains.labelled_by(parts))
        return Models.fit(labelled, codec, own.settings, flags.drop_rates)

    across, within, results = models(SEEN), models(UNSEEN), {}
    for attribute, part in UNSEEN.items():
        corpus, folder = domains.parts[part], own.folder(NAME) / attribute
        final = Trial.final(corpus, Judges(domains.parts[SEEN[attribute]]))
        at_home = dataclasses.replace(final, judges=Judges(corpus))
        tuned = tuning.Tuned(flags, across, final)
        tuned.save(folder)
        # What the other domain costs: the same autoencoder, with operators from the hidden labels.
        control = tuning.Tuned(dataclasses.replace(flags, scales=()), within, final)
        results[attribute] = {
            "split": final.split,
            "dev": list(tuned.dev.values()),
            **{
                judge: {
                    "judge": trial.judges.accuracy,
                    "systems": tuned.scored(trial),
                    "own_operators": control.scored(trial)[tuning.BEST_G],
                }
                for judge, trial in {"labelled_domain": final, "in_domain": at_home}.items()
            },
        }
    return own.finish(NAME, domains.whole, results)


if __name__ == "__main__":
    binary.main(run, Flags)
