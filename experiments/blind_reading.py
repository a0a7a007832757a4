"""Rewrites held-out sentences with a model's default settings, and has them read blind.

    python -m experiments.blind_reading --model=DIR --data=CORPUS --split=test --workdir=WORK

The first run writes WORK/sheet.txt. A reader who knows nothing of the systems puts a number and a
letter on each line of WORK/answers.txt, and the same command then writes WORK/results.json.
"""

import collections
import dataclasses
import itertools
import time
from typing import Any, Literal

import numpy as np
import sacrebleu
from etils import epath

import jaxstyle
from experiments import binary
from jaxstyle.evaluation import reading
from jaxstyle.methods.seq2seq.prose import of_text
from jaxstyle.recipes import assembly
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets
from jaxstyle.text.corpus import CorpusBuilder, read_corpus

Sources = dict[tuple[str, str], list[str]]  # By source and target style.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """A reading of each of a model's methods.

    Attributes:
        model: A model's folder.
        workdir: Receives the sheet, the outputs and results.json.
        data: A corpus, whose `split` is rewritten.
        pairs: In its place, a table of pairs. A person's rewrite is read too, and BLEU is given.
        split: Of `data`.
        sources: How many are read, equally from each direction.
        seed: Draws them, and shuffles the rewrites.
    """

    model: str
    workdir: epath.Path
    data: str | None = None
    pairs: str | None = None
    split: Literal["dev", "test"] = "dev"
    sources: int = 200
    seed: int = 0


def held_out(flags: Flags) -> tuple[Sources, dict[str, list[str]]]:
    """The sources, and each one's references if there are any."""
    sources: Sources = collections.defaultdict(list)
    references = collections.defaultdict(list)
    if flags.data:
        corpus = read_corpus([flags.data])
        for styles in corpus.attributes.values():
            for direction in itertools.permutations(styles, 2):
                sources[direction] = corpus.raw_sentences(flags.split, direction[0])
    elif flags.pairs:
        builder = CorpusBuilder()
        datasets.add_pairs(builder, flags.pairs, split="test")
        for source, target, old, new in builder.build().pairs["test"]:
            sources[old, new] += [source] * (source not in references)
            references[source].append(target)
    else:
        raise UserError("Give --data or --pairs.")
    return sources, references


def bleu(outputs: list[str], references: list[list[str]]) -> float:
    """sacreBLEU in lower case, against all of a source's references."""
    columns = list(itertools.zip_longest(*references))
    return sacrebleu.corpus_bleu(outputs, columns, lowercase=True).score


def items(flags: Flags, sources: Sources, outputs: Sources) -> list[reading.Item]:
    """A system's rewrites of the sources that are drawn."""
    rng = np.random.default_rng(flags.seed)
    return [
        reading.Item(of_text(own[n]), way[1], of_text(outputs[way][n]))
        for way, own in sources.items()
        for n in rng.permutation(len(own))[: flags.sources // len(sources)]
    ]


def run(flags: Flags) -> dict[str, Any]:
    start, model, (sources, references) = (
        time.monotonic(),
        jaxstyle.load(flags.model),
        held_out(flags),
    )
    systems: dict[str, Sources] = {
        name: {way: model.transfer(own, way[1], method=name) for way, own in sources.items()}
        for name in model.methods
    }
    results: dict[str, Any] = {"training": model.settings, "split": flags.split}
    for name, outputs in systems.items():
        assembly.write_outputs(outputs, flags.workdir / "outputs" / name)
    if references:
        results["bleu"] = {
            name: bleu(
                [*itertools.chain(*outputs.values())],
                [references[text] for own in sources.values() for text in own],
            )
            for name, outputs in (systems | {"copy": sources}).items()
        }
        systems["people"] = {way: [references[s][0] for s in own] for way, own in sources.items()}
    read = {name: items(flags, sources, outputs) for name, outputs in systems.items()}
    (sheet,) = reading.sheets(itertools.chain(*read.values()), flags.seed)
    path, answers = flags.workdir / "sheet.txt", flags.workdir / "answers.txt"
    if not answers.exists():
        binary.write(path, sheet.text)
        print(f"Have {path} read, with the answers in {answers}.", results.get("bleu", ""))
        return results
    if path.read_text() != sheet.text:
        raise UserError(f"{answers} must give one letter for each rewrite of this model and seed.")
    letters = sheet.verdicts(answers.read_text())
    results["reading"] = {
        name: reading.shares("".join(letters[item] for item in own)) for name, own in read.items()
    }
    return binary.write_results(flags.workdir, results, start)


if __name__ == "__main__":
    binary.main(run, Flags)
