"""The paper's five models as settings of one, trained once and shared through the workdir."""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

from etils import epath

from experiments import binary
from experiments.papers import study
from jaxstyle.methods.adversarial import frozen
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.model import Model
from jaxstyle.recipes import assembly, bidirectional, collapse, cross_aligned
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import VocabularySettings, WordCorpus
from jaxstyle.runtime import bundle
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.training import checkpoints

PAPER = "style_versus_content"

# The rows (a) to (e) of the paper's tables.
VARIANTS: dict[str, dict[str, bool]] = {
    "base": {},
    "frozen": {},
    "multi": {"multi_generator": True},
    "reinforce": {"reinforce": True},
    "multi_reinforce": {"multi_generator": True, "reinforce": True},
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(VocabularySettings, cross_aligned.Settings):
    """Cross-aligned models in a workdir.

    Attributes:
        data: A corpus of two styles.
        workdir: Holds the models that the binaries share, and their results.
        vectors: A GloVe or word2vec file to start the word vectors from, in place of CBOW.
        elmo: A folder with ELMo's options and weights. Without it the frozen encoder is a
            stand-in, a bidirectional language model pretrained on the corpus.
        stand_in_size: Of each of its directions. Its z is six times as wide.
        stand_in_epochs: Its passes over the corpus.
        beam: The width of the search for outputs.
        seed: Of the weights, the batches and every draw.
    """

    data: list[str]
    workdir: epath.Path
    vectors: str | None = None
    elmo: str | None = None
    stand_in_size: int = 48
    stand_in_epochs: float = 2.0
    beam: int = 8
    seed: int = 0
    multi_generator: bool = dataclasses.field(default=False, init=False)
    reinforce: bool = dataclasses.field(default=False, init=False)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Compared(Flags):
    """The models that a table compares.

    Attributes:
        variants: Any of base, frozen, multi, reinforce and multi_reinforce. Those that the workdir
            lacks are trained first.
        ns_model: A bundle with the NS method, from experiments.ns_transfer, as a further row.
        edit_model: A bundle with the edit method, from experiments.edit_transfer, likewise.
    """

    variants: tuple[str, ...] = tuple(VARIANTS)
    ns_model: str | None = None
    edit_model: str | None = None


class Study(study.Study):
    """Its models are this paper's, whichever paper its results go to."""

    paper, places = PAPER, ("ns_model", "edit_model", "lexicon", "out")

    def __init__(self, flags: Flags):
        super().__init__(flags)
        self.corpus = read_corpus(flags.data)
        self.data = WordCorpus.of(self.corpus, flags)

    def bundled(
        self,
        folder: epath.Path,
        record: dict[str, Any],
        train: Callable[[], tuple[Adversarial, float]],
    ) -> Model:
        """The bundle in `folder` if it has these settings, or else one made by `train`."""
        start = time.monotonic()
        record = record | dataclasses.asdict(part(self.flags, VocabularySettings))
        if not (bundle.exists(folder) and record.items() <= Model.load(folder).settings.items()):
            method, minutes = train()
            record = record | {"minutes trained": minutes}
            model = assembly.assemble(self.corpus, {"adversarial": method}, record)
            report = collapse.dev_report(self.data, method)
            quality = {key: report[key] for key in ("accuracy", "bleu", "repeated", "collapse")}
            dataclasses.replace(model, quality=quality).save(folder)
        model = Model.load(folder)
        self.count(start, model.settings["minutes trained"], model.settings["minutes trained"])
        return model

    def trained(self, variant: str) -> Model:
        if variant not in VARIANTS:
            raise UserError(f"There is no variant {variant!r}. Choose from: {', '.join(VARIANTS)}.")
        changes: dict[str, Any] = VARIANTS[variant]
        own = dataclasses.replace(part(self.flags, cross_aligned.Settings), **changes)
        of_encoder = ("elmo", "stand_in_size", "stand_in_epochs") * (variant == "frozen")
        others = {name: self.settings[name] for name in ("vectors", "seed", *of_encoder)}
        folder = self.flags.workdir / PAPER / binary.named(variant, self.corpus) / "model"
        record = dataclasses.asdict(own) | others
        return self.bundled(folder, record, lambda: self._train(variant, own))

    def _train(self, variant: str, own: cross_aligned.Settings) -> tuple[Adversarial, float]:
        flags, data, encoder = self.flags, self.data, None
        folders = [binary.model_folder(flags.workdir, f"cross_aligned_{variant}", self.corpus)]
        if variant == "frozen" and flags.elmo:
            encoder = frozen.read_elmo(flags.elmo, data.vocabulary)
        elif variant == "frozen":
            folders.append(binary.model_folder(flags.workdir, "stand_in", self.corpus))
            shape = bidirectional.Settings(
                flags.stand_in_size, flags.vector_size, flags.stand_in_epochs
            )
            encoder = bidirectional.train(data, shape, folders[1], flags.seed)
        method = cross_aligned.train(data, own, folders[0], flags.seed, flags.vectors, encoder)
        return method, sum(map(checkpoints.minutes_trained, folders))

    def compared(self) -> dict[str, Model]:
        """The rows of a table. Each model has only the method that its row is about."""
        others = {}
        for name, path in (("ns", self.flags.ns_model), ("edit", self.flags.edit_model)):
            if path is not None:
                model = Model.load(path)
                if name not in model.methods:
                    raise UserError(f"The model in {path} has no {name} method.")
                others[name] = dataclasses.replace(model, methods={name: model.methods[name]})
        return {variant: self.trained(variant) for variant in self.flags.variants} | others


def described(model: Model) -> dict[str, Any]:
    """What a table must say of a model: its encoder if frozen, its minutes, and any collapse."""
    method = model.methods.get("adversarial")
    if not isinstance(method, Adversarial):
        return {}
    return {
        "encoder": method.encoder and method.encoder.name,
        "training_minutes": model.settings["minutes trained"],
        "collapse": model.quality["collapse"],
    }
