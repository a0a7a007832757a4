"""Scores any systems' outputs on a corpus."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from jaxstyle.evaluation import baselines as simple
from jaxstyle.evaluation.joint.judge import VERSION, JointJudge
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer, Measures, by_characters, by_words
from jaxstyle.evaluation.outside import OutsideClassifier, OutsideLanguageModel
from jaxstyle.evaluation.results import Evaluation, summarize
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.evaluation.task import Direction, Outputs, Task, digest_of
from jaxstyle.metrics.lexicon import RATIO, read_lexicon
from jaxstyle.metrics.overlap import BLEU, CHRF
from jaxstyle.metrics.vectors import read_vectors
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.audit import MIN_SENTENCES, is_english
from jaxstyle.text.corpus import Corpus

COPY, RETRIEVE = "(copy)", "(retrieve)"
MAX_RESAMPLES = 100_000


def evaluate(
    corpus: Corpus,
    systems: Mapping[str, Outputs],
    *,
    split: str = "test",
    limit: int | None = None,
    directions: Iterable[tuple[str, str]] | None = None,
    pairs: bool = False,
    references: Sequence[Outputs] = (),
    classifier_only: bool = False,
    joint: bool = True,
    baselines: bool = True,
    against: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    vectors: str | os.PathLike[str] | None = None,
    lexicon: Sequence[str | os.PathLike[str]] = (),
    outside_classifier: OutsideClassifier | None = None,
    outside_language_model: OutsideLanguageModel | None = None,
    judges: Judges | None = None,
) -> Evaluation:
    """Scores systems side by side. The corpus's judges are trained first if they are not cached.

    Args:
        systems: Each system's outputs by name: a file prefix, or lists of sentences by source
            style, or by (source, target) for an attribute with more than two styles.
        split: "dev" or "test".
        limit: Scores only each style's first sentences. Outputs may stop there or be complete.
        directions: (source, target) pairs. By default, all those of any attribute with outputs.
        pairs: Scores the distinct sources of the split's pairs, with their rewrites as references.
            If the train split cannot make judges, gives only the scores that need none.
        references: Human rewrites, each laid out like a system's outputs.
        classifier_only: Gives accuracy, BLEU, G-score and Mean, and trains no language model.
        joint: False leaves out the joint score, which takes most of the time, and ranks nothing.
        baselines: Adds the copy and retrieve baselines.
        against: The system that the others are tested against; by default the first.
        resamples: For intervals and tests; 0 leaves them out.
        vectors: A GloVe or word2vec file for the content cosine, in place of the corpus's CBOW.
        lexicon: Files of style words for the content cosine, in place of a derived lexicon.
        judges: Judges of this corpus with other settings, or to keep loaded between calls.
    """
    task = Task.of(corpus, systems, split, limit, directions, pairs)
    outputs = {name: task.read(name, each) for name, each in systems.items()}
    truths = [task.read(f"Reference {n}", each) for n, each in enumerate(references, 1)]
    truths += task.references
    absent = why_no_judges(task)
    names = [*outputs, *[COPY] * baselines, *[RETRIEVE] * (baselines and not absent)]
    against = against or names[0]
    if against not in names:
        raise UserError(f"There is no system {against!r} to test against: {', '.join(names)}.")
    if len(set(names)) < len(names):
        raise UserError(f"The names {COPY} and {RETRIEVE} belong to the baselines.")
    if not 0 <= resamples <= MAX_RESAMPLES:
        raise UserError(f"The number of resamples must be from 0 to {MAX_RESAMPLES:,}.")
    if classifier_only and (vectors or lexicon):
        raise UserError(
            "Vectors and a lexicon serve the content score, which classifier-only omits."
        )
    if absent and (vectors or lexicon):
        raise UserError(f"Vectors and a lexicon serve the content score. {absent}")
    if outside_classifier:
        for direction in task.directions:
            outside_classifier.require(direction.target)
    style_words = read_lexicon(map(Path, lexicon)) if lexicon else None

    judges = None if absent else judges or Judges(corpus)
    reader, unranked = None, None
    if not classifier_only or absent:
        reader, unranked = _joint_judge(judges, joint)
    measurers = {d: Measurer(judges, d, own) for d, own in task.sources.items()} if judges else {}
    if baselines:
        outputs[COPY] = task.sources
    if baselines and judges:
        outputs[RETRIEVE] = {d: _retrieved(measurer) for d, measurer in measurers.items()}
    word_vectors = None
    if vectors:
        texts = [text for each in (task.sources, *outputs.values()) for text in each.values()]
        texts += [measurer.strangers for measurer in measurers.values()]
        wanted = {word for text in texts for sentence in text for word in sentence.split()}
        word_vectors = read_vectors(Path(vectors), wanted)

    def measure(name: str, direction: Direction, rewrites: list[str]) -> Measures:
        sources, own_truths = task.sources[direction], [truth[direction] for truth in truths]
        if absent:
            found = by_words(sources, rewrites, own_truths)
            found |= {} if classifier_only else by_characters(sources, rewrites, own_truths)
        elif classifier_only:
            found = measurers[direction].basic(rewrites, own_truths)
        else:
            found = measurers[direction].full(rewrites, own_truths, word_vectors, style_words)
        if reader:
            how = _kept_joint if baselines and name == RETRIEVE else Measurer.joint
            found |= how(measurers[direction], rewrites, reader)
        if outside_classifier:
            found["outside_accuracy"] = outside_classifier.hits(rewrites, direction.target)
        if outside_language_model:
            found["outside_perplexity"] = outside_language_model.surprisals(rewrites)
        return found

    measures = {
        name: {
            direction: measure(name, direction, rewrites) for direction, rewrites in each.items()
        }
        for name, each in outputs.items()
    }
    scored = summarize(measures, against, resamples, seed)

    about: dict[str, Any] = {"id": None, "absent": absent}
    if judges:
        about = {"id": judges.digest, "classifier_accuracy": judges.accuracy}
    if judges and not classifier_only:
        about["language_model_perplexity"] = judges.perplexity
        about["vectors"] = (word_vectors or judges.vectors).name
        about["lexicon"] = f"derived from the corpus (ratio {RATIO:g})"
        if style_words is not None:
            files = "+".join(Path(path).name for path in lexicon)
            about["lexicon"] = f"{files} ({len(style_words)} words)"
    if reader or unranked:
        about |= {"joint": reader.digest} if reader else {"unranked": unranked}
    if outside_classifier:
        about["outside_classifier"] = outside_classifier.name
    if outside_language_model:
        about["outside_language_model"] = outside_language_model.name
    summary = {
        "split": split,
        "sentences": {str(d): len(sources) for d, sources in task.sources.items()},
        "references": len(truths),
        "judges": about,
        "bootstrap": {"resamples": resamples, "seed": seed, "against": against},
        "signatures": _signatures(task, truths, about, scored[against]["scores"]),
        "baselines": names[len(systems) :],
        "systems": scored,
    }
    return Evaluation(summary, task.sources, outputs, measures)


def why_no_judges(task: Task) -> str | None:
    """What to tell of pairs that must be scored without judges. Other sentences cannot be."""
    for style in dict.fromkeys(itertools.chain(*task.directions)):
        count = len(task.corpus.sentences("train", style))
        if task.pairs and count < MIN_SENTENCES:
            return (
                f"There are no judges of style, content or fluency: they need {MIN_SENTENCES} or "
                f"more {style} sentences that are not being scored, and there are {count}. Give "
                "training text in these styles with --train_pairs, --data or --style."
            )
        if not count:
            raise UserError(f"The judges need {style} training sentences: there are none.")
    return None


def _joint_judge(judges: Judges | None, wanted: bool) -> tuple[JointJudge | None, str | None]:
    """The judge, or else why there is none."""
    if not wanted:
        return None, "It was turned off."
    if not judges:
        return None, "It needs the judges."
    if not is_english(judges.corpus):
        return None, "It knows only English, which this corpus does not seem to be."
    try:
        return judges.joint, None
    except UserError as error:
        return None, str(error)


def _kept_joint(measurer: Measurer, rewrites: list[str], reader: JointJudge) -> Measures:
    """A baseline costs as much as a system, and is the same on every run."""
    texts = digest_of(*({measurer.direction: list(each)} for each in (measurer.sources, rewrites)))
    name = f"joint-{VERSION}-{reader.digest}-{texts}"
    return measurer.judges.cached(name, lambda: measurer.joint(rewrites, reader))


def _retrieved(measurer: Measurer) -> list[str]:
    judges = measurer.judges
    candidates = judges.corpus.sentences("train", measurer.direction.target)
    lexicon = judges.lexicon(measurer.attribute)
    return simple.retrieve(measurer.sources, candidates, judges.vocabulary, lexicon)


def _signatures(
    task: Task,
    truths: list[dict[Direction, list[str]]],
    judges: dict[str, Any],
    names: Iterable[str],
) -> dict[str, str]:
    """Two scores can be compared when their signatures are equal."""
    references = f"refs:{digest_of(*truths)}"
    parts = {
        "judges": f"judges:{judges['id']}",
        "joint": f"joint:{VERSION}|adapter:{judges.get('joint')}",
        "end": "end-token:counted",
        "bleu": f"refs:source|{BLEU.signature(1)}",
        "chrf": f"refs:source|{CHRF.signature(1)}",
        "reference_bleu": f"{references}|{BLEU.signature(len(truths))}",
        "reference_chrf": f"{references}|{CHRF.signature(len(truths))}",
        "content": f"vectors:{judges.get('vectors')}|lexicon:{judges.get('lexicon')}"
        f"|judges:{judges['id']}",
        "outside_classifier": f"model:{judges.get('outside_classifier')}",
        "outside_model": f"model:{judges.get('outside_language_model')}|end-token:not-counted",
    }
    common = [
        f"sources:{task.digest}",
        "tok:lower-treebank",
        f"jaxstyle:{metadata.version('jaxstyle')}",
    ]
    return {
        name: "|".join([name, *(parts[part] for part in SCORES[name].depends), *common])
        for name in names
    }
