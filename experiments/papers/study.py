"""One run of a paper's binary: its settings, its clock and its result file."""

import json
import time
from typing import Any, ClassVar

from etils import epath

from experiments import binary
from jaxstyle.text.corpus import Corpus

Results = dict[str, Any]


class Study:
    """Its minutes include those in which earlier runs made the models and results that it uses."""

    paper: ClassVar[str]
    places: ClassVar[tuple[str, ...]]  # Flags that say where things are, which decides no result.

    def __init__(self, flags: Any):
        self.flags, self.settings = flags, self.settings_of(flags)
        self._start, self._training_minutes = time.monotonic(), 0.0

    @classmethod
    def settings_of(cls, flags: Any) -> dict[str, Any]:
        """The flags that decide a result, as a result file holds them. A file has only its name."""
        kept = {
            key: epath.Path(value).name if key in ("vectors", "elmo") and value else value
            for key, value in binary.settings(flags).items()
            if key not in cls.places
        }
        return json.loads(json.dumps(kept))

    def folder(self, name: str) -> epath.Path:
        return self.flags.workdir / self.paper / name

    def count(self, since: float, minutes: float, training_minutes: float) -> None:
        """Counts work of so many minutes, of which this run did at most the part after `since`."""
        self._training_minutes += training_minutes
        self._start -= max(0.0, 60 * minutes - (time.monotonic() - since))

    def finish(self, name: str, corpus: Corpus, results: Results) -> Results:
        about = {"settings": self.settings, "corpus": corpus.digest}
        results = {**about, **results, "training_minutes": self._training_minutes}
        return binary.write_results(self.folder(name), results, self._start)
