"""Trains one of the five models, and leaves its bundle and its outputs in the workdir."""

import dataclasses
import time
from typing import Any

from experiments import binary
from experiments.style_versus_content import models
from jaxstyle.recipes import assembly
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import read_corpus


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(models.Flags):
    """One model.

    Attributes:
        variant: base, frozen, multi, reinforce or multi_reinforce.
    """

    variant: str = "base"


def run(flags: Flags) -> dict[str, Any]:
    start, data = time.monotonic(), WordCorpus.of(read_corpus(flags.data))
    model, split = models.trained(flags, data, flags.variant), data.corpus.final_split
    folder = models.folder(flags, data, flags.variant)
    outputs = assembly.transfer_split(model, data.corpus, split, beam=flags.beam)
    assembly.write_outputs(outputs, folder / "outputs" / split)
    print(f"model\t{folder / 'model'}\ncollapse\t{model.quality['collapse']}")
    results = {"settings": models.settings(flags), "dev": model.quality, **models.described(model)}
    return binary.write_results(folder, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
