"""`jaxstyle evaluate`: scores systems' outputs on a corpus."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxstyle.cli import data, options, outputs
from jaxstyle.runtime.errors import UserError

if TYPE_CHECKING:
    from jaxstyle.evaluation.task import Task
    from jaxstyle.text.corpus import Corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task(parser, needs_outputs=False)
    add = parser.add_argument
    add(
        "--model",
        type=options.folder,
        action="append",
        default=[],
        metavar="DIR",
        help="a model that rewrites the sentences now, as one more system; repeat for several",
    )
    add("--beam", type=whole_number, metavar="N", help="the beam width of those models")
    add(
        "--references",
        type=options.path,
        action="append",
        metavar="PREFIX",
        help="human rewrites, named like outputs; repeat for several",
    )
    add("--json", type=options.path, metavar="FILE", help="write every score as JSON")
    add("--report", type=options.path, metavar="FILE.html", help="write a page with the sentences")
    add(
        "--write_sources",
        type=options.path,
        metavar="PREFIX",
        help="write the sentences to rewrite as PREFIX.STYLE.txt, as a table holds some out",
    )
    add("--against", metavar="NAME", help="the system to test the others against (the first)")
    add("--resamples", type=whole_number, metavar="N", help="for intervals and tests; 0 for none")
    add("--classifier_only", action="store_true", help="only accuracy, BLEU, G-score and Mean")
    add("--vectors", type=options.path, metavar="FILE", help="GloVe or word2vec, for content")
    add(
        "--lexicon",
        type=options.path,
        action="append",
        metavar="FILE",
        help="style words, one a line, for content to leave out; repeat for several",
    )
    add("--outside_classifier", metavar="MODEL", help="a Hugging Face name or folder")
    add(
        "--label",
        type=_pair,
        action="append",
        default=[],
        metavar="LABEL=STYLE",
        help="the style that a label of the outside classifier means; for a table's, see --labels",
    )
    add("--outside_language_model", metavar="MODEL", help="a Hugging Face name or folder")


def add_task(parser: argparse.ArgumentParser, needs_outputs: bool = True) -> None:
    """The flags that say which outputs of which sentences are meant."""
    data.add_arguments(parser)
    add = parser.add_argument
    add(
        "--outputs",
        action="append",
        required=needs_outputs,
        default=[],
        metavar="[NAME=]PREFIX",
        help="a system's PREFIX.SOURCE.txt files, or PREFIX.SOURCE.TARGET.txt with more than two "
        "styles; repeat for several",
    )
    add("--split", metavar="dev|test", help="the sentences that were rewritten (test, if any)")
    add("--limit", type=whole_number, metavar="N", help="only the first N sentences of each style")
    add(
        "--direction",
        dest="directions",
        type=_pair,
        action="append",
        metavar="SOURCE=TARGET",
        help="only this direction; repeat for several",
    )
    add("--seed", type=whole_number, metavar="N", help="for the random draws")


def run(args: argparse.Namespace) -> None:
    from jaxstyle.evaluation import evaluate, outside, report, tables
    from jaxstyle.evaluation.task import Task
    from jaxstyle.runtime.cache import enable_compilation_cache

    if not args.outputs and not args.model and not args.write_sources:
        raise UserError("Give a system to score: --outputs=PREFIX or --model=DIR.")
    if args.label and not args.outside_classifier:
        raise UserError(
            "--label needs --outside_classifier. To map a table's labels, use --labels."
        )
    if args.beam is not None and not args.model:
        raise UserError("--beam needs --model.")
    systems: dict[str, Any] = named_systems(args.outputs)
    outputs.check((args.json, outputs.SCORES), (args.report, outputs.SCORES_PAGE))
    corpus = data.read(args)
    settings = selection(args, corpus)
    whole = Task.of(corpus, {"": {}}, **settings)
    if args.write_sources:
        _write_sources(whole, args.write_sources)
        if not systems and not args.model:
            return
    settings |= options.given(args, "seed", "against", "resamples")
    settings |= options.given(args, "references", "classifier_only", "vectors", "lexicon")
    if name := args.outside_classifier:
        settings["outside_classifier"] = outside.OutsideClassifier(name, dict(args.label))
    if name := args.outside_language_model:
        settings["outside_language_model"] = outside.OutsideLanguageModel(name)
    enable_compilation_cache()
    for folder in args.model:
        if str(folder) in systems:
            raise UserError(f"Two systems have the name {folder}.")
        systems[str(folder)] = _rewrites(folder, whole, args)
    _warn_if_shifted(Task.of(corpus, systems, **selection(args, corpus)), args.references or [])
    evaluation = evaluate(corpus, systems, **settings)
    if args.json:
        outputs.write_json(args.json, outputs.SCORES, evaluation.summary)
    if args.report:
        outputs.write(args.report, outputs.SCORES_PAGE, report.html_report(evaluation))
    print(tables.terminal(evaluation.summary))


def selection(args: argparse.Namespace, corpus: "Corpus") -> dict[str, Any]:
    """Which sentences the flags of `add_task` mean."""
    return {"split": corpus.final_split} | options.given(args, "split", "limit", "directions")


def _write_sources(task: "Task", prefix: Path) -> None:
    files = {
        Path(f"{prefix}.{direction.source}.txt"): "".join(f"{each}\n" for each in sources)
        for direction, sources in task.sources.items()
    }
    outputs.check(*((path, outputs.same_as(content)) for path, content in files.items()))
    for path, content in files.items():
        outputs.write(path, outputs.same_as(content), content)
        options.say(f"Wrote {path}.")


def _warn_if_shifted(task: "Task", references: list[Path]) -> None:
    from jaxstyle.evaluation.task import lines_up

    for number, prefix in enumerate(references, start=1):
        for direction, rewrites in task.read(f"Reference {number}", prefix).items():
            if not lines_up(task.sources[direction], rewrites):
                options.say(
                    f"Warning: the references {prefix} ({direction}) look shifted or out of order, "
                    "which makes Ref BLEU meaningless. Line N must rewrite the split's sentence N."
                )


def _rewrites(
    folder: os.PathLike[str], task: "Task", args: argparse.Namespace
) -> dict[tuple[str, str], list[str]]:
    """A model's outputs in the directions that are to be scored."""
    import jaxstyle

    model, beam = jaxstyle.load(folder), options.given(args, "beam")
    return {
        direction: model.transfer(sources, direction.target, source=direction.source, **beam)
        for direction, sources in task.sources.items()
    }


def named_systems(specs: list[str]) -> dict[str, Path]:
    """Names each prefix by its NAME, or its last part, or all of it where last parts clash."""
    named = []
    for spec in specs:
        name, equals, prefix = spec.partition("=")
        if not equals or "/" in name or any(Path().glob(f"{Path(spec).name}.*.txt")):
            name, prefix = "", spec
        if not Path(prefix).name:
            raise UserError(f"--outputs={spec} gives no prefix, such as runs/mine.")
        named.append((name, Path(prefix).expanduser()))
    short = [name or prefix.name for name, prefix in named]
    systems = {
        name or (last if short.count(last) == 1 else str(prefix)): prefix
        for (name, prefix), last in zip(named, short, strict=True)
    }
    if len(systems) < len(specs):
        raise UserError("Two systems have one name. Give each its own, as --outputs=NAME=PREFIX.")
    return systems


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    first, _, second = text.partition("=")
    if not first or not second:
        raise argparse.ArgumentTypeError(f"{text!r} is not two names joined by =")
    return first, second
