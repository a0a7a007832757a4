"""Table 3: attitude and tense from one autoencoder, and how often the other one is kept."""

import itertools
from collections.abc import Mapping

import numpy as np

from experiments import binary
from experiments.style_matrix import corpora, study
from experiments.style_matrix.search import Setting, Trial
from experiments.style_matrix.unsupervised import Flags, Unsupervised
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.results import Evaluation, Texts
from jaxstyle.metrics import bootstrap

PARTS = {"attitude": "yelp", "tense": "yelp_tense"}


def with_kept(evaluation: Evaluation, other: Judges) -> study.Results:
    """Adds to each system the share of rewrites that the other judge labels as their sources."""

    def labels(texts: Texts) -> np.ndarray:
        return other.style_probabilities(list(itertools.chain(*texts.values())), 0).argmax(1)

    systems, before_N = study.systems(evaluation), labels(evaluation.sources)
    draws: Mapping[str, int] = evaluation.summary["bootstrap"]
    for name, system in systems.items():
        same = {"other_kept": labels(evaluation.outputs[name]) == before_N}
        for key, figures in bootstrap.percentages(same, draws["resamples"], draws["seed"]).items():
            system[key] |= figures
    return systems


def run(flags: Flags) -> study.Results:
    shared = Unsupervised(flags)
    models = shared.models(corpora.labels_of(**PARTS))
    judges = {attribute: Judges(shared.parts[part]) for attribute, part in PARTS.items()}
    results = {}
    for attribute, other in itertools.permutations(PARTS):
        trial = Trial(judges[attribute].corpus, judges[attribute], "dev")
        outputs = {"NS": trial.rewrite(models.at(Setting())), **study.controls(trial, models)}
        results[attribute] = with_kept(trial.score(outputs, seed=flags.seed), judges[other])
    return shared.finish("table_3", shared.data.corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
