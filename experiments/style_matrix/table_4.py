"""Table 4 and appendix A.4: samples by the models of Table 5, which runs first if it has to."""

import dataclasses

from experiments import binary
from experiments.papers import samples
from experiments.style_matrix import study, table_5
from jaxstyle.model import Model
from jaxstyle.recipes import assembly
from jaxstyle.recipes.settings import part


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(samples.Draw, table_5.Flags):
    """The flags of Table 5, and a draw."""


def run(flags: Flags) -> study.Results:
    own, domains = study.Study(flags), table_5.Domains.read(flags)
    of = part(flags, table_5.Flags)
    table, shown = own.results_of(table_5.NAME, domains.whole, table_5.run, of), {}
    for attribute, each in table_5.UNSEEN.items():
        model = assembly.bare(Model.load(own.folder(table_5.NAME) / attribute / "model"))
        sources = flags.sources(domains.parts[each], table[attribute]["split"])
        # The model's classifier tells each sentence's style, as it must where there are no labels.
        shown[attribute] = {
            style: {samples.SOURCE: drawn} | {to: model.transfer(drawn, to) for to in sources}
            for style, drawn in sources.items()
        }
    return own.finish("table_4", domains.whole, {"samples": shown})


if __name__ == "__main__":
    binary.main(run, Flags)
