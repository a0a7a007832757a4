"""Trying NS operators at several settings, and choosing among them on dev."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.results import Evaluation
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.methods.ns.method import NS
from jaxstyle.model import Model
from jaxstyle.nn.codec import Codec
from jaxstyle.recipes import assembly, ns
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.text.corpus import Corpus

DROP_RATES = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9)  # Those of Huang et al.'s figure 3.


class Setting(NamedTuple):
    """The share of sentences left out of the operators, and the strength along their map."""

    drop_rate: float = 0.0
    scale: float = 1.0


Tried = dict[Setting, dict[str, float]]


@dataclasses.dataclass(frozen=True, eq=False)
class Models:
    """An autoencoder's operators by drop rate. `record` goes into each model's settings."""

    data: WordCorpus
    operators: Mapping[float, NS]
    record: Mapping[str, Any]

    @classmethod
    def fit(
        cls,
        data: WordCorpus,
        codec: Codec,
        record: Mapping[str, Any],
        rates: Sequence[float] = (0.0,),
    ) -> "Models":
        rates = rates if codec.module.style_counts else (0.0,)
        return cls(data, dict(zip(rates, ns.fit(data, codec, rates), strict=True)), record)

    def changed(self, **changes: Any) -> "Models":
        """With other fields in every set of operators, such as another kind of map."""
        each = {rate: dataclasses.replace(old, **changes) for rate, old in self.operators.items()}
        return dataclasses.replace(self, operators=each)

    def grid(self, scales: Iterable[float] = ()) -> list[Setting]:
        """Every drop rate, at scale 1 and at the other scales."""
        rising = sorted({1.0, *scales})
        return [Setting(rate, scale) for rate in self.operators for scale in rising]

    def at(self, setting: Setting) -> Model:
        method = dataclasses.replace(self.operators[setting.drop_rate], scale=setting.scale)
        return assembly.assemble(
            self.data.corpus, {"ns": method}, {**self.record, **setting._asdict()}
        )


@dataclasses.dataclass(frozen=True, eq=False)
class Trial:
    """The sentences to rewrite, up to `limit` of each style, and who judges the rewrites."""

    corpus: Corpus
    judges: Judges
    split: str
    limit: int | None = None

    @classmethod
    def final(cls, corpus: Corpus, judges: Judges) -> "Trial":
        return cls(corpus, judges, corpus.final_split)

    def rewrite(self, model: Model, **options: Any) -> assembly.Outputs:
        return assembly.transfer_split(model, self.corpus, self.split, self.limit, **options)

    def score(self, systems: Mapping[str, assembly.Outputs], **options: Any) -> Evaluation:
        """Accuracy, BLEU against the source, G-score and Mean."""
        options |= {"classifier_only": True, "baselines": False, "judges": self.judges}
        return evaluate(self.corpus, systems, split=self.split, limit=self.limit, **options)

    def search(self, models: Models, settings: Iterable[Setting]) -> Tried:
        """Each setting's fields and scores: the first host's, so that all hosts choose alike."""

        def scores(at: Setting) -> dict[str, float]:
            own = self.score({"ns": self.rewrite(models.at(at))}, resamples=0).scores["ns"]
            return hosts.first(lambda: own)

        return {at: at._asdict() | scores(at) for at in settings}


def unscaled(tried: Tried) -> Tried:
    return {at: scores for at, scores in tried.items() if at.scale == 1}


def best_bleu(tried: Tried, min_accuracy: float) -> Setting:
    """Of the settings that reach an accuracy, the one with the best BLEU; else the nearest."""
    return max(tried, key=lambda at: (min(tried[at]["accuracy"], min_accuracy), tried[at]["bleu"]))
