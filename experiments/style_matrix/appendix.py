"""Appendix A.3: sample rewrites by the models of Table 2, which runs first if it has to."""

import dataclasses

from experiments import binary
from experiments.papers import samples
from experiments.style_matrix import corpora, study, table_2
from jaxstyle.model import Model
from jaxstyle.recipes import assembly
from jaxstyle.recipes.settings import part
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(samples.Draw, table_2.Flags):
    """The flags of Table 2, and a draw."""


def run(flags: Flags) -> study.Results:
    own, corpus = study.Study(flags), read_corpus(flags.data)
    if len(styles := corpora.styles(corpus)) != 2:
        raise UserError(f"Samples need a corpus of two styles, not of {', '.join(styles)}.")
    name = table_2.name(corpus)
    table = own.results_of(name, corpus, table_2.run, part(flags, table_2.Flags))
    models = {
        cell: assembly.bare(Model.load(own.folder(name) / cell / "model"))
        for cell in table["cells"]
    }
    drawn = flags.sources(corpus, table["split"])
    shown = {
        source: {samples.SOURCE: drawn[source]}
        | {cell: m.transfer(drawn[source], target, source=source) for cell, m in models.items()}
        for source, target in (styles, styles[::-1])
    }
    return own.finish(binary.named("appendix", corpus), corpus, {"samples": shown})


if __name__ == "__main__":
    binary.main(run, Flags)
