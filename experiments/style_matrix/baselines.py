"""The Cross-Aligned and Style-Embedding rows of Table 2, on one corpus, with their samples."""

import dataclasses
from typing import Any, Literal

from experiments import binary
from experiments.papers import samples
from experiments.style_matrix import study
from experiments.style_versus_content import models
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.recipes import assembly, style_embedding
from jaxstyle.training import checkpoints

_DEFAULT = style_embedding.Settings()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(samples.Draw, models.Flags):
    """Cross-Aligned is the second paper's base model, and takes its flags.

    Attributes:
        embedding_size: Of Style-Embedding's z and GRUs.
        embedding_vector_size: Of its word vectors.
        embedding_epochs: Its passes over the corpus.
        embedding_optimizer: adam, or adadelta as in its released code.
        embedding_beam: The width of its search.
    """

    embedding_size: int = _DEFAULT.size
    embedding_vector_size: int = _DEFAULT.vector_size
    embedding_epochs: float = _DEFAULT.epochs
    embedding_optimizer: Literal["adam", "adadelta"] = _DEFAULT.optimizer
    embedding_beam: int = 5


class _Study(models.Study):
    paper = study.PAPER


def run(flags: Flags) -> dict[str, Any]:
    own = _Study(flags)
    corpus, split = own.corpus, own.corpus.final_split
    folder = own.folder(binary.named("baselines", corpus))
    shape = style_embedding.Settings(
        size=flags.embedding_size,
        vector_size=flags.embedding_vector_size,
        epochs=flags.embedding_epochs,
        optimizer=flags.embedding_optimizer,
        sampled_softmax=flags.sampled_softmax,
    )

    def train() -> tuple[Adversarial, float]:
        kept = binary.model_folder(flags.workdir, "style_embedding", corpus)
        method = style_embedding.train(own.data, shape, kept, flags.seed)
        return method, checkpoints.minutes_trained(kept)

    record = dataclasses.asdict(shape) | {"seed": flags.seed}
    rows = {
        "Cross-Aligned": (own.trained("base"), flags.beam),
        "Style-Embedding": (
            own.bundled(folder / "style_embedding", record, train),
            flags.embedding_beam,
        ),
    }
    outputs = {
        name: assembly.transfer_split(model, corpus, split, beam=beam)
        for name, (model, beam) in rows.items()
    }
    for name, each in outputs.items():
        assembly.write_outputs(each, folder / "outputs" / name)
    scored = evaluate(corpus, outputs, split=split, classifier_only=True, baselines=False)
    results = {
        "split": split,
        "systems": {
            name: system | models.described(rows[name][0])
            for name, system in study.systems(scored).items()
        },
        "samples": flags.shown(corpus, split, outputs),
    }
    return own.finish(folder.name, corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
