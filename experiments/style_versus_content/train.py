"""Trains one of the five models, and leaves its bundle and its outputs in the workdir."""

import dataclasses
from typing import Any

from experiments import binary
from experiments.style_versus_content import models
from jaxstyle.recipes import assembly


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(models.Flags):
    """One model.

    Attributes:
        variant: base, frozen, multi, reinforce or multi_reinforce.
    """

    variant: str = "base"


def run(flags: Flags) -> dict[str, Any]:
    own = models.Study(flags)
    model, corpus, split = own.trained(flags.variant), own.corpus, own.corpus.final_split
    folder = own.folder(binary.named(flags.variant, corpus))
    outputs = assembly.transfer_split(model, corpus, split, beam=flags.beam)
    assembly.write_outputs(outputs, folder / "outputs" / split)
    print(f"model\t{folder / 'model'}\ncollapse\t{model.quality['collapse']}")
    return own.finish(folder.name, corpus, {"dev": model.quality, **models.described(model)})


if __name__ == "__main__":
    binary.main(run, Flags)
