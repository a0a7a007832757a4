"""`jaxstyle inspect`: a model's styles, data and quality, and a page of its style matrices."""

import argparse

import jaxstyle
from jaxstyle.cli import data, options, outputs
from jaxstyle.runtime.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "--report",
        type=options.path,
        metavar="FILE.html",
        help="also write a page with each style's spectrum and, given the data, typical sentences",
    )
    data.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    has_data = data.is_given(args)
    if has_data and not args.report:
        raise UserError("The data gives the report its sentences, so it needs --report=FILE.html.")
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page, so give {args.report} a name ending in .html.")
    outputs.check((args.report, outputs.MODEL_PAGE))

    from jaxstyle import inspection
    from jaxstyle.runtime import cache

    cache.enable_compilation_cache()
    model = jaxstyle.load(args.model)
    if args.report:
        page = inspection.html_report(model, data.read(args) if has_data else None)
        outputs.write(args.report, outputs.MODEL_PAGE, page)
        options.say(f"Wrote {args.report}.")
    print(inspection.describe(model))
