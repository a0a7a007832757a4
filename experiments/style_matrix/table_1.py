"""Table 1: transfer by operators from pairs of ratings with less and less contrast."""

from experiments import binary
from experiments.ns_search import Setting, Trial
from experiments.style_matrix import corpora, study
from experiments.style_matrix.unsupervised import Flags, Unsupervised
from jaxstyle.evaluation.judges import Judges

# The ratings that stand for negative and for positive.
PAIRS = {"R1, R5": ("1", "5"), "R1 ∪ R2, R4 ∪ R5": ("12", "45"), "R2, R4": ("2", "4")}


def run(flags: Flags) -> study.Results:
    shared = Unsupervised(flags)
    trial = Trial(shared.parts["yelp"], Judges(shared.parts["yelp"]), "dev")
    outputs = {}
    for name, pair in PAIRS.items():
        groups = ([f"yelp_stars {rating}" for rating in ratings] for ratings in pair)
        models = shared.models({"attitude": dict(zip(corpora.ATTITUDES, groups, strict=True))})
        outputs[name] = trial.rewrite(models.at(Setting()))
    evaluation = trial.score(outputs | study.controls(trial, models), seed=flags.seed)
    return shared.finish("table_1", shared.data.corpus, {"systems": study.systems(evaluation)})


if __name__ == "__main__":
    binary.main(run, Flags)
