"""The rules by which Tables 2 and 5 choose a drop rate on dev."""

import dataclasses

from etils import epath

from experiments.style_matrix import search, study
from experiments.style_matrix.search import Models, Setting, Trial
from jaxstyle.recipes import assembly

BEST_G, AT_ACCURACY, SCALED = "best_g", "at_accuracy", "scaled"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(study.Flags):
    """An autoencoder whose operators are tried on dev.

    Attributes:
        drop_rates: The shares of least confident sentences to try leaving out of the operators.
        dev_sentences: How many of each style they are tried on. None is all.
    """

    drop_rates: tuple[float, ...] = search.DROP_RATES
    dev_sentences: int | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules(Flags):
    """Three choices: the best G-score, the best BLEU at an accuracy, and that again with a scale.

    Attributes:
        min_accuracy: That dev accuracy. If no setting reaches it, the nearest is chosen.
        scales: The strengths along the map for the third choice. The paper's is 1.
    """

    min_accuracy: float = 80.0
    scales: tuple[float, ...] = (1.25, 1.5)


def choose(dev: search.Tried, min_accuracy: float) -> dict[str, Setting]:
    """The setting of each rule. The first two keep to the paper's operators, at scale 1."""
    plain = search.unscaled(dev)
    return {
        BEST_G: max(plain, key=lambda at: plain[at]["g_score"]),
        AT_ACCURACY: search.best_bleu(plain, min_accuracy),
        SCALED: search.best_bleu(dev, min_accuracy),
    }


class Tuned:
    """Operators chosen on the dev split of a trial's corpus, with their rewrites for the trial."""

    def __init__(self, flags: Rules, models: Models, final: Trial):
        dev = dataclasses.replace(final, split="dev", limit=flags.dev_sentences)
        self.models, self.dev = models, dev.search(models, models.grid(flags.scales))
        self.chosen, self.split = choose(self.dev, flags.min_accuracy), final.split
        self.outputs: dict[str, assembly.Outputs] = {
            rule: final.rewrite(models.at(at)) for rule, at in self.chosen.items()
        } | study.controls(final, models)

    def save(self, folder: epath.Path) -> None:
        """Writes each rule's rewrites, and the model that samples come from.

        That is the one chosen by accuracy, as a high G-score can be had by changing little.
        """
        at = self.chosen[AT_ACCURACY]
        dataclasses.replace(self.models.at(at), quality=self.dev[at]).save(folder / "model")
        for rule in self.chosen:
            assembly.write_outputs(self.outputs[rule], folder / rule / self.split)

    def scored(self, trial: Trial) -> study.Results:
        """Each rule's setting and scores, and the scores of the controls."""
        systems = study.systems(trial.score(self.outputs))
        return systems | {rule: at._asdict() | systems[rule] for rule, at in self.chosen.items()}
