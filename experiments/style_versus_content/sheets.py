"""Section 6.4: blind sheets on which people rate the base and the multi-generator model."""

import dataclasses
from pathlib import Path

from experiments import binary
from experiments.style_versus_content import models
from jaxstyle.evaluation import sheets
from jaxstyle.evaluation.task import Task
from jaxstyle.recipes import assembly
from jaxstyle.runtime import hosts


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(models.Flags):
    """The sheets. `jaxstyle sheets read --key=OUT/key.json OUT/raters` scores the filled ones.

    Attributes:
        out: A local folder for raters/ and key.json. Neither is overwritten.
        samples: How many sources to draw.
        raters: How many sheets of each task.
    """

    out: Path
    samples: int = sheets.SAMPLES
    raters: int = sheets.RATERS


def run(flags: Flags) -> None:
    own = models.Study(flags)
    corpus, split = own.corpus, own.corpus.final_split
    systems = {
        name: assembly.transfer_split(own.trained(name), corpus, split, beam=flags.beam)
        for name in ("base", "multi")
    }

    def write() -> list[str]:
        task, places = (
            Task.of(corpus, systems, split),
            (flags.out / "raters", flags.out / "key.json"),
        )
        written = sheets.write_sheets(
            task, systems, *places, flags.samples, flags.raters, flags.seed
        )
        return list(map(str, written))

    print(*hosts.first(write), sep="\n")


if __name__ == "__main__":
    binary.main(run, Flags)
