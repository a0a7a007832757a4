"""`jaxstyle evaluate`: scores systems' outputs on a corpus."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxstyle.cli import data, options, outputs
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.records import fold

if TYPE_CHECKING:
    from jaxstyle.evaluation.models import Contestant
    from jaxstyle.evaluation.task import Direction, Task
    from jaxstyle.text.corpus import Corpus

_STARTER = "starter"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task(parser, needs_outputs=False)
    add = parser.add_argument
    add(
        "--model",
        type=options.folder,
        action="append",
        default=[],
        metavar="DIR",
        help="a model that rewrites the sentences now, as one more system, or `starter`; "
        "repeat for several",
    )
    add("--beam", type=whole_number, metavar="N", help="the beam width of those models")
    add(
        "--min_quality",
        type=float,
        metavar="P",
        help="they fail a sentence whose rewrite is less likely than this to be right",
    )
    add(
        "--model_style",
        type=_pair,
        action="append",
        metavar="STYLE=NAME",
        help="their name for a style of the data, as in neutral=nontoxic; repeat for several",
    )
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
    add("--no_joint", action="store_true", help="leave out the joint score, and rank nothing")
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
        "--train_pairs",
        action="append",
        default=[],
        metavar="[ATTRIBUTE=]FILE",
        help="pairs for the judges to learn from; here --pairs is the test set, with references",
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
    from jaxstyle.evaluation import evaluate, report, tables
    from jaxstyle.evaluation.task import Task
    from jaxstyle.runtime.cache import enable_compilation_cache

    _check(args)
    systems: dict[str, Any] = named_systems(args.outputs)
    corpus, chosen = selection(args)
    if args.write_sources:
        _write_sources(Task.of(corpus, {"": {}}, **chosen), args.write_sources)
        if not systems and not args.model:
            return
    enable_compilation_cache()
    task = Task.of(corpus, {"": {}} if args.model else systems, **chosen)
    models = _models(args, task, systems)
    chosen["directions"] = _shared_directions(task, models, asked=bool(args.directions))
    task = Task.of(corpus, {"": {}}, **chosen)
    settings, failures = _settings(args), {}
    _warn_if_shifted(task, args.references or [])
    for model in models:
        systems[model.name], failures[model.name] = model.rewrite(
            task, **options.given(args, "beam", "min_quality")
        )
    evaluation = evaluate(corpus, systems, **chosen, **settings)
    evaluation.summary.update({"models": failures} if failures else {})
    if args.json:
        outputs.write_json(args.json, outputs.SCORES, evaluation.summary)
    if args.report:
        outputs.write(args.report, outputs.SCORES_PAGE, report.html_report(evaluation))
    print(tables.terminal(evaluation.summary))


def _check(args: argparse.Namespace) -> None:
    if not args.outputs and not args.model and not args.write_sources:
        raise UserError("Give a system to score: --outputs=PREFIX or --model=DIR.")
    if args.label and not args.outside_classifier:
        raise UserError(
            "--label needs --outside_classifier. To map a table's labels, use --labels."
        )
    if not args.model and (idle := options.given(args, "beam", "min_quality", "model_style")):
        raise UserError(f"--{min(idle)} needs --model.")
    outputs.check((args.json, outputs.SCORES), (args.report, outputs.SCORES_PAGE))


def _settings(args: argparse.Namespace) -> dict[str, Any]:
    """How to score."""
    from jaxstyle.evaluation import outside

    settings = options.given(args, "seed", "against", "resamples") | {"joint": not args.no_joint}
    settings |= options.given(args, "references", "classifier_only", "vectors", "lexicon")
    if name := args.outside_classifier:
        settings["outside_classifier"] = outside.OutsideClassifier(name, dict(args.label))
    if name := args.outside_language_model:
        settings["outside_language_model"] = outside.OutsideLanguageModel(name)
    return settings


def selection(args: argparse.Namespace) -> tuple["Corpus", dict[str, Any]]:
    """The corpus, and which of its sentences the flags of `add_task` mean."""
    corpus = data.read(args, "dev" if args.split == "dev" else "test", args.train_pairs)
    split = args.split or ("test" if corpus.pairs["test"] else corpus.final_split)
    pairs = bool(corpus.pairs.get(split) and (args.pairs or not data.is_given(args)))
    if pairs:
        if wordless := corpus.audit.skipped["no words"]:
            options.say(f"Warning: {wordless:,} rows lack a text, and are left out.")
        for name, rows in corpus.audit.misaligned.items():
            options.say(
                f"Warning: {len(rows):,} rows of {name} seem to hold another row's rewrite, "
                f"first row {rows[0]}."
            )
    return corpus, {"split": split, "pairs": pairs} | options.given(args, "limit", "directions")


def _write_sources(task: "Task", prefix: Path) -> None:
    """Pairs have other sources for each target, and keep their own spelling."""
    if task.pairs:
        texts = {task.path(prefix, d): sources for d, sources in task.raw_sources.items()}
    else:
        texts = {Path(f"{prefix}.{d.source}.txt"): sources for d, sources in task.sources.items()}
    files = {path: "".join(f"{each}\n" for each in sources) for path, sources in texts.items()}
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


def _models(args: argparse.Namespace, task: "Task", taken: Collection[str]) -> list["Contestant"]:
    import jaxstyle
    from jaxstyle.evaluation.models import Contestant

    aliases, models = dict(args.model_style or ()), list[Contestant]()
    for folder in args.model:
        if (name := str(folder)) in (*taken, *(model.name for model in models)):
            raise UserError(f"Two systems have the name {name}.")
        is_starter = name == _STARTER and not os.path.exists(name)
        models.append(Contestant(name, jaxstyle.load(None if is_starter else folder), aliases))
    styles = [style for own in task.corpus.attributes.values() for style in own]
    for style, own in aliases.items():
        if fold(style) not in map(fold, styles) or not any(model.has(own) for model in models):
            raise UserError(
                f"--model_style={style}={own} must name one of the data's styles "
                f"({', '.join(styles)}) and then a style of a model."
            )
    return models


def _shared_directions(task: "Task", models: list["Contestant"], asked: bool) -> list["Direction"]:
    """The directions that every model can go in. Those `asked` for must all be among them."""
    obstacles = {
        direction: next(filter(None, (model.obstacle(direction) for model in models)), None)
        for direction in task.directions
    }
    closed = {direction: why for direction, why in obstacles.items() if why}
    for direction, why in closed.items():
        if asked or len(closed) == len(obstacles):
            raise UserError(why)
        options.say(f"Leaving out {direction}. {why}")
    return [direction for direction in task.directions if direction not in closed]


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
