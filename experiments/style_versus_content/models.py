"""The paper's five models as settings of one, trained once and shared through the workdir."""

import dataclasses
from collections.abc import Callable
from typing import Any

from etils import epath

from experiments import binary
from jaxstyle.methods.adversarial import frozen
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.model import Model
from jaxstyle.recipes import assembly, bidirectional, collapse, cross_aligned
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import bundle
from jaxstyle.runtime.errors import UserError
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
class Flags(cross_aligned.Settings):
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


def settings(flags: Flags) -> dict[str, Any]:
    """The flags that decide a result. Of a file, only the name is kept."""
    return {
        key: epath.Path(value).name if key in ("vectors", "elmo") and value else value
        for key, value in binary.settings(flags).items()
        if key not in ("ns_model", "edit_model", "lexicon", "out")
    }


def bundled(
    folder: epath.Path,
    data: WordCorpus,
    record: dict[str, Any],
    train: Callable[[], tuple[Adversarial, float]],
) -> Model:
    """The bundle in `folder` if it has these settings, or one made by `train`, with its minutes."""
    if bundle.exists(folder):
        model = Model.load(folder)
        if all(model.settings.get(key) == value for key, value in record.items()):
            return model
    method, minutes = train()
    model = assembly.assemble(
        data.corpus, {"adversarial": method}, record | {"minutes trained": minutes}
    )
    report = collapse.dev_report(data, method)
    quality = {key: report[key] for key in ("accuracy", "bleu", "repeated", "collapse")}
    dataclasses.replace(model, quality=quality).save(folder)
    return Model.load(folder)


def folder(flags: Flags, data: WordCorpus, name: str) -> epath.Path:
    """Where a binary's results, or a model's bundle and outputs, go."""
    return flags.workdir / PAPER / f"{name}-{data.corpus.digest[:8]}"


def trained(flags: Flags, data: WordCorpus, variant: str) -> Model:
    if variant not in VARIANTS:
        raise UserError(f"There is no variant {variant!r}. Choose from: {', '.join(VARIANTS)}.")
    changes: dict[str, Any] = VARIANTS[variant]
    own = dataclasses.replace(part(flags, cross_aligned.Settings), **changes)
    names = [
        "vectors",
        "seed",
        *(("elmo", "stand_in_size", "stand_in_epochs") * (variant == "frozen")),
    ]
    record = dataclasses.asdict(own) | {name: settings(flags)[name] for name in names}

    def train() -> tuple[Adversarial, float]:
        folders = [binary.model_folder(flags.workdir, f"cross_aligned_{variant}", data.corpus)]
        encoder = None
        if variant == "frozen" and flags.elmo:
            encoder = frozen.read_elmo(flags.elmo, data.vocabulary)
        elif variant == "frozen":
            folders.append(binary.model_folder(flags.workdir, "stand_in", data.corpus))
            shape = bidirectional.Settings(
                flags.stand_in_size, flags.vector_size, flags.stand_in_epochs
            )
            encoder = bidirectional.train(data, shape, folders[1], flags.seed)
        method = cross_aligned.train(data, own, folders[0], flags.seed, flags.vectors, encoder)
        return method, sum(map(checkpoints.minutes_trained, folders))

    return bundled(folder(flags, data, variant) / "model", data, record, train)


def compared(flags: Compared, data: WordCorpus) -> dict[str, Model]:
    """The rows of a table. Each model has only the method that its row is about."""
    others = {}
    for name, path in (("ns", flags.ns_model), ("edit", flags.edit_model)):
        if path is not None:
            model = Model.load(path)
            if name not in model.methods:
                raise UserError(f"The model in {path} has no {name} method.")
            others[name] = dataclasses.replace(model, methods={name: model.methods[name]})
    return {variant: trained(flags, data, variant) for variant in flags.variants} | others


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
