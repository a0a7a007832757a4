"""Table 4 and appendix A.4: samples by the models of Table 5, which runs first if it has to."""

import dataclasses
import itertools

from experiments import binary
from experiments.style_matrix import corpora, samples, study, table_5
from jaxstyle.transfer import Model


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(samples.Draw, table_5.Flags):
    """The flags of Table 5, and a draw."""


def run(flags: Flags) -> study.Results:
    own, domains = study.Study(flags), table_5.Domains.read(flags)
    of = binary.part(flags, table_5.Flags)
    table, shown = own.results_of(table_5.NAME, domains.whole, table_5.run, of), {}
    for attribute, part in table_5.UNSEEN.items():
        model = Model.load(own.folder(table_5.NAME) / attribute / "model")
        # As in the paper, a sentence goes through both maps, for its own style is not known.
        maps = list(itertools.permutations(corpora.STYLES[part]))[::-1]
        shown[attribute] = {
            style: {samples.SOURCE: drawn}
            | {target: model.transfer(drawn, target, source=source) for source, target in maps}
            for style, drawn in flags.sources(
                domains.parts[part], table[attribute]["split"]
            ).items()
        }
    return own.finish("table_4", domains.whole, {"samples": shown})


if __name__ == "__main__":
    binary.main(run, Flags)
