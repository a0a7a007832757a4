"""Measures `jaxstyle.tense` against a treebank's gold features and a tense corpus's labels.

python -m experiments.tense_accuracy --treebank=UD_ENGLISH_EWT --data=YELP_TENSE
"""

import collections
import dataclasses
import importlib.metadata
import json
import pathlib
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

import scipy.stats

from experiments import binary
from jaxstyle import tense
from jaxstyle.text import corpus
from jaxstyle.text.files import lines

_TENSES = {"Past": tense.PAST, "Pres": tense.PRESENT}


@dataclasses.dataclass(frozen=True)
class Flags:
    """Measures the tense labels.

    Attributes:
        treebank: The folder with en_ewt-ud-dev.conllu and en_ewt-ud-test.conllu.
        data: A corpus folder with the styles past and present; its dev split is compared.
        out: Where the measurements go.
    """

    treebank: str
    data: str
    out: str = "experiments/results/tense.json"


def read_treebank(path: pathlib.Path) -> Iterator[tuple[str, str]]:
    """Yields raw sentences with the tense of their finite verbs: one, "mixed" or "tenseless"."""
    for block in "".join(lines.read_lines(path)).split("# text = ")[1:]:
        found = {_TENSES[name] for name in re.findall(r"Tense=(\w+)\S*VerbForm=Fin", block)}
        gold = "mixed" if len(found) > 1 else next(iter(found), "tenseless")
        yield block.splitlines()[0], gold


def score(examples: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Accuracy is over sentences of one tense, and counts a missing label as wrong."""
    table: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for sentence, gold in examples:
        table[gold][tense.label(sentence) or "none"] += 1
    right = sum(table[name][name] for name in _TENSES.values())
    one_tense = sum(table[name].total() for name in _TENSES.values())
    opposite = table[tense.PAST][tense.PRESENT] + table[tense.PRESENT][tense.PAST]
    interval = scipy.stats.binomtest(right, one_tense).proportion_ci(method="wilson")
    return {
        "one_tense": one_tense,
        "accuracy": round(100 * right / one_tense, 1),
        "interval_95": [round(100 * end, 1) for end in interval],
        "opposite": round(100 * opposite / one_tense, 1),
        "labels_by_gold": table,
    }


def main(flags: Flags) -> None:
    results: dict[str, Any] = {"hanta": importlib.metadata.version("HanTa")}
    for split in ("dev", "test"):
        path = pathlib.Path(flags.treebank, f"en_ewt-ud-{split}.conllu")
        results[f"treebank_{split}"] = score(read_treebank(path))
    data = corpus.read_corpus([flags.data])
    examples = [(s, name) for name in _TENSES.values() for s in data.sentences("dev", name)]
    start = time.process_time()
    results["corpus_dev"] = score(examples)
    results["corpus_sentences_per_cpu_second"] = round(
        len(examples) / (time.process_time() - start)
    )
    text = json.dumps(results, indent=2, sort_keys=True) + "\n"
    binary.write(flags.out, text)
    print(text, end="")


if __name__ == "__main__":
    binary.main(main, Flags)
