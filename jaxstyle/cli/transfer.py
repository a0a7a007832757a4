"""`jaxstyle transfer`: rewrites arguments, a file or a pipe."""

import argparse
import collections
import functools
import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import jaxstyle
from jaxstyle.cli import options, outputs
from jaxstyle.cli.streaming import ReadAhead
from jaxstyle.methods import METHODS
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files
from jaxstyle.text.files.records import Record

if TYPE_CHECKING:
    from jaxstyle.model import Rewrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", nargs="*", metavar="TEXT", help="what to rewrite (default: standard input)")
    aim = parser.add_mutually_exclusive_group(required=True).add_argument
    aim("--to", metavar="STYLE", help="the target style, or several: positive,past")
    aim("--flip", metavar="ATTRIBUTE", help="send each text to the style that it lacks: sentiment")
    aim("--to_column", metavar="NAME", help="the column of a table that has each row's target")
    add("--from", dest="source", metavar="STYLE", help="the input's style (default: inferred)")
    options.add_model(parser)
    add("--method", choices=METHODS, help="default: the model's first")
    add("--strength", type=float, metavar="X", help="above 1 favours style, below 1 content")
    add("--beam", type=int, metavar="N", help="the beam width, for a method that has one")
    add(
        "--min_quality",
        type=float,
        metavar="P",
        help="fail a sentence whose rewrite is less likely than this to be right; 0 fails none",
    )
    add(
        "--protect",
        action="append",
        metavar="REGEX",
        help="text that must not change, beside names, numbers and markup; can be repeated",
    )
    add(
        "--input",
        type=options.path,
        metavar="FILE",
        help="text, CSV, TSV or JSON Lines, also as .gz; Parquet and .xlsx come back as CSV",
    )
    options.add_encoding(parser)
    add("--text_column", metavar="NAME", help="read a table, and rewrite this column of it")
    add(
        "--format",
        choices=["plain", "jsonl"],
        default="plain",
        help="plain: the input with its texts rewritten; jsonl: also edits, status and quality",
    )
    add("--n_best", type=int, metavar="N", help="with --format=jsonl, list the N best rewrites")


def run(args: argparse.Namespace) -> None:
    import jax

    from jaxstyle.runtime import cache, hosts

    if args.n_best is not None and args.format != "jsonl":
        raise UserError("--n_best needs --format=jsonl, which has room for several rewrites.")
    hosts.first(lambda: _check_input(args))
    reads = hosts.index() == 0  # It hands the texts to the other hosts, and writes the results.
    batches = iter(ReadAhead(_records(args), jax.device_count()) if reads else ())
    cache.enable_compilation_cache()
    model = jaxstyle.load(args.model)
    settings = options.given(args, "to", "source", "method", "strength", "beam", "n_best")
    settings |= options.given(args, "flip", "min_quality", "protect")

    def rewritten(rows: Sequence[Sequence[str]]) -> list["Rewrite"]:
        targets = [row[1] for row in rows] if args.to_column else None
        return model.rewrite([row[0] for row in rows], targets=targets, **settings)

    rewritten([])  # Refuses bad settings before waiting for any input.
    if reads and not args.texts and args.input is None and sys.stdin.isatty():
        options.say("Type a text and press Enter. Ctrl-D ends.")

    render = _as_json if args.format == "jsonl" else _as_read
    counts = collections.Counter[str]()
    batch: list[Record] = []

    def next_rows() -> list[tuple[str, ...]] | None:
        batch[:] = next(batches, [])
        if batch and not counts and not args.texts and _is_unnamed_table(batch[0]):
            options.say(
                "This looks like a table, but each whole line is being rewritten. "
                "To rewrite one column, add --text_column=NAME."
            )
        return [record.values for record in batch if record.values] if batch else None

    while (rows := hosts.first(next_rows)) is not None:
        rewrites = rewritten(rows)
        remaining = iter(rewrites)
        sys.stdout.writelines(render(r, next(remaining) if r.values else None) for r in batch)
        sys.stdout.flush()
        counts.update(rewrite.status for rewrite in rewrites)
    if reads and args.format == "plain" and (counts["failed"] or counts["partial"]):
        options.say(_failures(counts))


def _failures(counts: "collections.Counter[str]") -> str:
    fates = {"failed": "failed, and are unchanged", "partial": "still hold a sentence that failed"}
    told = [f"{counts[k]:,} of {counts.total():,} texts {v}" for k, v in fates.items() if counts[k]]
    return f"{'; '.join(told)}. --format=jsonl shows which; a lower --min_quality rewrites more."


def _check_input(args: argparse.Namespace) -> None:
    if not args.texts:
        if not args.input and sys.stdin is None:
            raise UserError("Standard input is closed. Give texts as arguments, or --input=FILE.")
        outputs.check_not_printing_to(args.input or sys.stdin.fileno())
    elif args.input or args.text_column or args.to_column:
        raise UserError("Give texts as arguments, or an --input and its columns, but not both.")
    elif (
        len(args.texts) == 1
        and os.path.splitext(args.texts[0])[1]
        and os.path.isfile(args.texts[0])
    ):
        raise UserError(f"{args.texts[0]} is a file. To rewrite it, pass --input={args.texts[0]}.")


def _records(args: argparse.Namespace) -> Iterable[Record]:
    if args.texts:
        return [files.line_record(f"{text}\n") for text in args.texts]
    source = args.input or sys.stdin.fileno()
    if args.to_column:
        columns = [args.text_column or files.TEXT_COLUMN, args.to_column]
        return files.read_table(source, columns, args.encoding)
    return files.read_texts(source, args.text_column, args.encoding)


def _is_unnamed_table(first: Record) -> bool:
    return first.columns is None and any(map(files.starts_a_table, first.values))


def _as_read(record: Record, rewrite: "Rewrite | None") -> str:
    return record.raw if rewrite is None else record.with_text(rewrite.text)


def _as_json(record: Record, rewrite: "Rewrite | None") -> str:
    if rewrite is None:
        return ""
    fields = {
        "source": record.values[0],
        "text": rewrite.text,
        "status": rewrite.status,
        "confidence": round(float(rewrite.confidence), 4),
        "quality": round(rewrite.quality, 4),
        "to": rewrite.to,
        "method": rewrite.method,
        "sentences": [s._asdict() | {"quality": round(s.quality, 4)} for s in rewrite.sentences],
        "edits": [edit._asdict() for edit in rewrite.edits],
        "alternatives": rewrite.alternatives,
    }
    if record.columns is not None:
        fields["columns"] = record.columns
    try:
        line = _dumps(fields, allow_nan=False)
    except ValueError:  # JSON has no NaN or Infinity, so they become strings.
        line = _dumps(json.loads(_dumps(fields), parse_constant=str))
    return line.translate(_LINE_BREAKS) + "\n"


_dumps = functools.partial(json.dumps, ensure_ascii=False, default=str)

# JSON allows these unescaped, but many programs split lines at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
