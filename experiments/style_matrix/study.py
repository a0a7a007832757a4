"""What the binaries of this paper share: autoencoders and results in the workdir, and controls."""

import dataclasses
import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

from etils import epath

from experiments import binary
from experiments.papers import study
from experiments.style_matrix import corpora
from experiments.style_matrix.search import Models, Trial
from jaxstyle.evaluation.results import Evaluation
from jaxstyle.nn.codec import Codec
from jaxstyle.recipes import autoencoder
from jaxstyle.recipes.assembly import Outputs
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import VocabularySettings, WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import checkpoints

PAPER = "style_matrix"
COPY, RECONSTRUCTION = "Copy", "Reconstruction"

Results = study.Results


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(VocabularySettings, autoencoder.Settings):
    """An autoencoder in a workdir.

    Attributes:
        workdir: Holds the models that the binaries share, and their results under style_matrix/.
        seed: Of the weights, the batches and every draw.
    """

    workdir: epath.Path
    seed: int = 0


F = TypeVar("F", bound=Flags)


def systems(evaluation: Evaluation) -> Results:
    """Each system's scores, intervals and paired tests, over both directions."""
    return {
        name: {key: value for key, value in system.items() if key != "directions"}
        for name, system in evaluation.summary["systems"].items()
    }


def controls(trial: Trial, models: Models) -> dict[str, Outputs]:
    """The sources as they are, and as the autoencoder returns them with no operator."""
    idle = models.at(models.grid()[0]._replace(scale=0.0))
    return {COPY: trial.rewrite(idle, strength=0), RECONSTRUCTION: trial.rewrite(idle)}


class Study(study.Study):
    paper, places = PAPER, tuple(corpora.STYLES)

    def autoencoder(self, name: str, data: WordCorpus, **changes: Any) -> Codec:
        """Trains the autoencoder of the flags, or resumes it from the workdir."""
        own = dataclasses.replace(part(self.flags, autoencoder.Settings), **changes)
        folder, start = binary.model_folder(self.flags.workdir, name, data.corpus), time.monotonic()
        codec = autoencoder.train(data, own, folder, self.flags.seed)
        minutes = checkpoints.minutes_trained(folder)
        self.count(start, minutes, minutes)
        return codec

    def results_of(self, name: str, corpus: Corpus, run: Callable[[F], Results], of: F) -> Results:
        """Another binary's results: the stored ones if they fit the corpus and flags, else new."""
        path, start = self.folder(name) / "results.json", time.monotonic()
        stored: Results = hosts.first(lambda: json.loads(path.read_text()) if path.exists() else {})
        if (stored.get("corpus"), stored.get("settings")) != (corpus.digest, self.settings_of(of)):
            stored = run(of)
        self.count(start, stored["minutes"], stored["training_minutes"])
        return stored
