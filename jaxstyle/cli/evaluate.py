"""`jaxstyle evaluate`: scores systems' outputs on a corpus."""

import argparse
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxstyle.cli import options
from jaxstyle.runtime.errors import UserError

if TYPE_CHECKING:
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
        help="the style that a label of the outside classifier means",
    )
    add("--outside_language_model", metavar="MODEL", help="a Hugging Face name or folder")


def add_task(parser: argparse.ArgumentParser, needs_outputs: bool = True) -> None:
    """The flags that say which outputs of which sentences are meant."""
    add = parser.add_argument
    add(
        "--data",
        action="append",
        required=True,
        metavar="[ATTRIBUTE=]CORPUS",
        help="a folder of SPLIT.STYLE.txt files or a named corpus; repeat for several attributes",
    )
    add(
        "--outputs",
        action="append",
        required=needs_outputs,
        default=[],
        metavar="[NAME=]PREFIX",
        help="a system's PREFIX.SOURCE.txt files, or PREFIX.SOURCE.TARGET.txt with more than two "
        "styles; repeat for several",
    )
    add("--split", metavar="dev|test", help="the sentences that were rewritten (test)")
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
    from jaxstyle.runtime.cache import enable_compilation_cache
    from jaxstyle.text.corpus import read_corpus

    if not args.outputs and not args.model:
        raise UserError("Give a system to score: --outputs=PREFIX or --model=DIR.")
    if args.beam is not None and not args.model:
        raise UserError("--beam needs --model.")
    systems: dict[str, Any] = named_systems(args.outputs)
    prepare_files(args.json, args.report)
    corpus = read_corpus(args.data)
    settings = options.given(args, "split", "limit", "directions", "seed", "against", "resamples")
    settings |= options.given(args, "references", "classifier_only", "vectors", "lexicon")
    if name := args.outside_classifier:
        settings["outside_classifier"] = outside.OutsideClassifier(name, dict(args.label))
    elif args.label:
        raise UserError("--label needs --outside_classifier.")
    if name := args.outside_language_model:
        settings["outside_language_model"] = outside.OutsideLanguageModel(name)
    enable_compilation_cache()
    for folder in args.model:
        if str(folder) in systems:
            raise UserError(f"Two systems have the name {folder}.")
        systems[str(folder)] = _rewrites(folder, corpus, args)
    evaluation = evaluate(corpus, systems, **settings)
    if args.json:
        args.json.write_text(json.dumps(evaluation.summary, indent=2) + "\n", "utf-8")
    if args.report:
        args.report.write_text(report.html_report(evaluation), "utf-8")
    print(tables.terminal(evaluation.summary))


def _rewrites(
    folder: os.PathLike[str], corpus: "Corpus", args: argparse.Namespace
) -> dict[tuple[str, str], list[str]]:
    """A model's outputs in the directions that are to be scored."""
    import jaxstyle
    from jaxstyle.evaluation.task import Task

    model, beam = jaxstyle.load(folder), options.given(args, "beam")
    task = Task.of(corpus, {"": {}}, **options.given(args, "split", "limit", "directions"))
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


def prepare_files(*paths: Path | None) -> None:
    """Finds a bad path for a result before the work, not after it."""
    given = [path for path in paths if path]
    if len({path.resolve() for path in given}) < len(given):
        raise UserError(f"{given[0]} is named for two results. Give each its own file.")
    for path in given:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Give the name of a file to write.")
        if path.suffix.lower() in (".txt", ".csv") and path.exists():
            raise UserError(f"{path} looks like data, and is not overwritten. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    first, _, second = text.partition("=")
    if not first or not second:
        raise argparse.ArgumentTypeError(f"{text!r} is not two names joined by =")
    return first, second
