"""Table 1: style shift, fluency and content of each model, and the appendix's kind of samples."""

import dataclasses
from typing import Any

from experiments import binary
from experiments.papers import samples
from experiments.style_versus_content import models
from jaxstyle.evaluation.results import difference
from jaxstyle.evaluation.suite import evaluate
from jaxstyle.recipes import assembly

# The pairs that the paper's claims compare: a model, and the one that it changes.
PAIRS = (("frozen", "base"), ("multi", "base"), ("reinforce", "base"), ("multi_reinforce", "multi"))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(samples.Draw, models.Compared):
    """Table 1.

    Attributes:
        lexicon: Files of style words that the content score leaves out; the paper's are Hu and
            Liu's. By default they are derived from the corpus. --vectors serves that score too.
    """

    lexicon: tuple[str, ...] = ()


def run(flags: Flags) -> dict[str, Any]:
    own = models.Study(flags)
    corpus, split, rows = own.corpus, own.corpus.final_split, own.compared()
    folder, outputs = own.folder(binary.named("table_1", corpus)), {}
    for name, model in rows.items():
        beam = flags.beam if name in models.VARIANTS else 1  # NS was tuned with greedy search.
        outputs[name] = assembly.transfer_split(model, corpus, split, beam=beam)
        assembly.write_outputs(outputs[name], folder / "outputs" / name)
    options: dict[str, Any] = {"vectors": flags.vectors, "lexicon": flags.lexicon}
    evaluation = evaluate(corpus, outputs, split=split, baselines=False, joint=False, **options)
    summary = evaluation.summary
    results = {
        "split": split,
        "judges": summary["judges"],
        "systems": {
            name: {key: summary["systems"][name][key] for key in ("scores", "intervals")}
            | models.described(model)
            for name, model in rows.items()
        },
        "differences": {
            new: {"from": old, **difference(evaluation.measures[new], evaluation.measures[old])}
            for new, old in PAIRS
            if new in rows and old in rows
        },
        "samples": flags.shown(corpus, split, outputs),
    }
    return own.finish(folder.name, corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
