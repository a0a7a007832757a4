"""What the binaries of this paper share: autoencoders in the workdir, a clock and a result file."""

import dataclasses
import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

from etils import epath

from experiments import binary
from experiments.ns_search import Models, Trial
from experiments.style_matrix import corpora
from jaxstyle.evaluation.results import Evaluation
from jaxstyle.nn.codec import Codec
from jaxstyle.recipes import autoencoder
from jaxstyle.recipes.assembly import Outputs
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import checkpoints

PAPER = "style_matrix"
COPY, RECONSTRUCTION = "Copy", "Reconstruction"

Results = dict[str, Any]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(autoencoder.Settings):
    """An autoencoder in a workdir.

    Attributes:
        workdir: Holds the models that the binaries share, and their results under style_matrix/.
        seed: Of the weights, the batches and every draw.
    """

    workdir: epath.Path
    seed: int = 0


F = TypeVar("F", bound=Flags)


def settings(flags: Any) -> dict[str, Any]:
    """The flags that decide a result, as a result file holds them."""
    kept = {k: v for k, v in binary.settings(flags).items() if k not in corpora.STYLES}
    return json.loads(json.dumps(kept))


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


class Study:
    """One run of a binary. Its minutes include those in which its models were trained before."""

    def __init__(self, flags: Any):
        self.flags, self.settings = flags, settings(flags)
        self._start, self._training_minutes = time.monotonic(), 0.0

    def folder(self, name: str) -> epath.Path:
        return self.flags.workdir / PAPER / name

    def autoencoder(self, name: str, data: WordCorpus, **changes: Any) -> Codec:
        """Trains the autoencoder of the flags, or resumes it from the workdir."""
        own = dataclasses.replace(part(self.flags, autoencoder.Settings), **changes)
        folder, start = binary.model_folder(self.flags.workdir, name, data.corpus), time.monotonic()
        codec = autoencoder.train(data, own, folder, self.flags.seed)
        minutes = checkpoints.minutes_trained(folder)
        self._training_minutes += minutes
        self._start -= max(0.0, 60 * minutes - (time.monotonic() - start))
        return codec

    def results_of(self, name: str, corpus: Corpus, run: Callable[[F], Results], of: F) -> Results:
        """Another binary's results: the stored ones if they fit the corpus and flags, else new."""
        path = self.folder(name) / "results.json"
        stored: Results = hosts.first(lambda: json.loads(path.read_text()) if path.exists() else {})
        if (stored.get("corpus"), stored.get("settings")) != (corpus.digest, settings(of)):
            stored = run(of)
        else:
            self._start -= 60 * stored["minutes"]
        self._training_minutes += stored["training_minutes"]
        return stored

    def finish(self, name: str, corpus: Corpus, results: Results) -> Results:
        about = {"settings": self.settings, "corpus": corpus.digest}
        results = {**about, **results, "training_minutes": self._training_minutes}
        return binary.write_results(self.folder(name), results, self._start)
