"""`jaxstyle train`: audits the user's data, trains on it, and reports how well that went."""

import argparse
from collections.abc import Mapping
from typing import Any

from jaxstyle.cli import data, options
from jaxstyle.text import audit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_out(parser)
    data.add_arguments(parser)
    add("--minutes", type=options.positive_number, metavar="X", help="the most time to spend")
    add("--seed", type=options.seed, metavar="N", help="the random seed")


def run(args: argparse.Namespace) -> None:
    options.check_out(args)
    corpus = data.read(args)
    print(audit.describe(corpus), flush=True)
    audit.require_trainable(corpus)

    from jaxstyle.recipes.train import train
    from jaxstyle.runtime import cache

    cache.enable_compilation_cache()
    try:
        model = train(corpus, args.out, **options.given(args, "minutes", "seed"))
    except KeyboardInterrupt:
        options.say("\nStopped. Run the same command again to resume.")
        raise
    print(_describe(model.quality))
    style = next(iter(model.attributes.values()))[-1]
    print(f"\nSaved. Try it:\n  {options.transfer_command(args.out, style)}")


def _describe(quality: Mapping[str, Any]) -> str:
    report = ["", "Held-out sentences, as the model sees them, and their rewrites:"]
    for sample in quality["samples"]:
        label = f"to {sample['to']}: "
        report += [f"  {' ' * len(label)}{sample['source']}", f"  {label}{sample['rewrite']}"]
    report += [
        "",
        f"Rewrites in the target style: {quality['accuracy']:.0f}%, by a classifier that is right "
        f"on {quality['judge accuracy']:.0f}% of real sentences.",
        f"Wording kept: BLEU {quality['bleu']:.0f}. Left unchanged: {quality['unchanged']:.0f}%.",
    ]
    if quality["poor"]:
        report.append(
            "This model is poor. It needs more sentences, more --minutes, or styles that show in "
            "the wording of each sentence."
        )
    return "\n".join(report)
