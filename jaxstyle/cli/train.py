"""`jaxstyle train`: audits the user's data, trains on it, and reports how well that went."""

import argparse
import contextlib
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

from jaxstyle.cli import data, options
from jaxstyle.methods import RECIPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_out(parser)
    data.add_arguments(parser)
    add("--minutes", type=options.positive_number, metavar="X", help="the most time to spend")
    add("--seed", type=options.seed, metavar="N", help="the random seed")
    add(
        "--method",
        dest="methods",
        action="append",
        choices=RECIPES,
        help="a method to train; repeats (default: those that suit the data)",
    )
    add("--base", metavar="NAME", help="the pretrained model, for a method that starts from one")
    add("--keep_examples", action="store_true", help="store some of the sentences in the model")
    parser.set_defaults(started=time.monotonic())


def run(args: argparse.Namespace) -> None:
    from jaxstyle.text import audit

    options.check_out(args)
    corpus = data.read(args)
    print(audit.describe(corpus), flush=True)
    audit.require_trainable(corpus)

    from jaxstyle.recipes import train
    from jaxstyle.runtime import cache

    cache.enable_compilation_cache()
    names = ("minutes", "seed", "methods", "base", "keep_examples", "overwrite", "started")
    request = train.Request(**options.given(args, *names))
    with _resumable():
        quality = train.carry_out(request, corpus, args.out)
    if (over := time.monotonic() - args.started - 60 * request.minutes) >= 1:
        options.say(f"That took {over:.0f} s more than --minutes, which is too few for this job.")
    print(_describe(quality))
    styles = next(iter(corpus.attributes.values()))
    style = quality["samples"][0]["to"] if quality else styles[-1]
    print(f"\nSaved. Try it:\n  {options.transfer_command(args.out, style)}")


@contextlib.contextmanager
def _resumable() -> Iterator[None]:
    """Says how to go on after Ctrl-C or SIGTERM, at which the loop saves its state."""

    def terminate(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            options.say("\nStopped. Run the same command again to resume from the last checkpoint.")
            raise


def _describe(quality: Mapping[str, Any]) -> str:
    if not quality:
        return "\nNo time was left to measure the model. `jaxstyle evaluate` does that."
    from jaxstyle.methods import outlook

    report = ["", outlook.headline(quality), *outlook.listed(quality["samples"])]
    if "bleu" in quality:
        report.append(f"Wording kept in the rewrites: BLEU {quality['bleu']:.0f}.")
    if quality["poor"]:
        report.append(
            "This model is poor. It needs more sentences, more --minutes, or styles that show in "
            "the wording of each sentence. Texts with their rewrites (--pairs) teach it most."
        )
    return "\n".join(report)
