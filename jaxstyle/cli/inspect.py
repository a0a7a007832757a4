"""`jaxstyle inspect`: a model's styles, data and quality, and a page of its style matrices."""

import argparse

import jaxstyle
from jaxstyle.cli import options
from jaxstyle.runtime.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "--report",
        type=options.path,
        metavar="FILE.html",
        help="also write a page with each style's spectrum, eigenvectors and typical sentences",
    )
    parser.add_argument(
        "--data",
        action="append",
        metavar="[ATTRIBUTE=]CORPUS",
        help="a folder or named corpus for the page's sentences (default: the model's own few)",
    )


def run(args: argparse.Namespace) -> None:
    if args.data and not args.report:
        raise UserError("--data gives the report its sentences, so it needs --report=FILE.html.")
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page, so give {args.report} a name ending in .html.")

    from jaxstyle import inspection
    from jaxstyle.runtime import cache
    from jaxstyle.text.corpus import read_corpus

    cache.enable_compilation_cache()
    model = jaxstyle.load(args.model)
    if args.report:
        page = inspection.html_report(model, read_corpus(args.data) if args.data else None)
        args.report.parent.mkdir(parents=True, exist_ok=True)
        args.report.write_text(page, "utf-8")
        options.say(f"Wrote {args.report}.")
    print(inspection.describe(model))
