"""Table 1: transfer by operators from pairs of ratings with less and less contrast."""

from experiments import binary
from experiments.style_matrix import corpora, study
from experiments.style_matrix.search import Setting, Trial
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
    # How much contrast the ratings hold, as a review's rating need not be each sentence's.
    rated = {stars: shared.parts["yelp_stars"].sentences("dev", stars) for stars in corpora.STARS}
    positive = {
        stars: 100 * trial.judges.style_probabilities(sentences, 0).argmax(1).mean()
        for stars, sentences in rated.items()
    }
    results = {"systems": study.systems(evaluation), "judged_positive": positive}
    return shared.finish("table_1", shared.data.corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
