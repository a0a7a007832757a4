"""The Cross-Aligned and Style-Embedding rows of Table 2, on one corpus, with their samples."""

import dataclasses
import time
from typing import Any, Literal

from experiments import binary
from experiments.style_matrix import samples, study
from experiments.style_versus_content import models
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.recipes import assembly, style_embedding
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import read_corpus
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


def run(flags: Flags) -> dict[str, Any]:
    start, data = time.monotonic(), WordCorpus.of(read_corpus(flags.data))
    corpus, split = data.corpus, data.corpus.final_split
    folder = flags.workdir / study.PAPER / f"baselines-{corpus.digest[:8]}"
    own = style_embedding.Settings(
        size=flags.embedding_size,
        vector_size=flags.embedding_vector_size,
        epochs=flags.embedding_epochs,
        optimizer=flags.embedding_optimizer,
        sampled_softmax=flags.sampled_softmax,
    )

    def train() -> tuple[Adversarial, float]:
        kept = binary.model_folder(flags.workdir, "style_embedding", corpus)
        method = style_embedding.train(data, own, kept, flags.seed)
        return method, checkpoints.minutes_trained(kept)

    record = dataclasses.asdict(own) | {"seed": flags.seed}
    rows = {
        "Cross-Aligned": (models.trained(flags, data, "base"), flags.beam),
        "Style-Embedding": (
            models.bundled(folder / "style_embedding", data, record, train),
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
        "settings": models.settings(flags),
        "split": split,
        "systems": {
            name: system | models.described(rows[name][0])
            for name, system in study.systems(scored).items()
        },
        "samples": flags.shown(corpus, split, outputs),
    }
    return binary.write_results(folder, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
