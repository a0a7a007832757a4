"""What `train` hands to a method's recipe, and what it expects of one."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from etils import epath

from jaxstyle.methods.interface import Method
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import Corpus
from jaxstyle.training.clock import Deadline

_SAMPLE_TOKENS_A_MINUTE = 400_000


@dataclasses.dataclass(frozen=True, eq=False)
class Job:
    """One method's training.

    Attributes:
        folder: Kept until the model is saved. Each run of the loop takes a subfolder of its own.
        minutes: Of the whole model. Sizes may follow it, as it is the same when a run resumes.
        deadline: When the method must be ready. Time that it leaves goes to the next.
        base: The pretrained model that the user named, if any.
        trained: The methods that were trained before this one.
        record: Takes the recipe's settings, as JSON and under its own keys, for `Model.settings`.
    """

    corpus: Corpus
    folder: epath.Path
    seed: int
    minutes: float
    deadline: Deadline
    base: str | None
    trained: Mapping[str, Method]
    record: dict[str, Any]
    build_words: Callable[[], WordCorpus]

    @property
    def words(self) -> WordCorpus:
        """The corpus as word ids, built once for all the recipes that ask."""
        return self.build_words()

    @functools.cached_property
    def sample(self) -> WordCorpus:
        """As much of it as there is time to gather a network's statistics from."""
        return self.words.thinned(self.minutes * _SAMPLE_TOKENS_A_MINUTE)


class Recipe(Protocol):
    """A module that `jaxstyle.methods.METHODS` names.

    It may also have `needs(corpus)`, which names the methods to train before it, and
    `find_base(name)`, which fetches its pretrained model. Without that it takes no base.
    """

    SHARE: float  # Of the time, against the shares of the other methods that are trained.

    def learn(self, job: Job) -> Method:
        """Trains the method, or resumes its training."""
