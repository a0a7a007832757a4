"""What every binary shares: flags from a dataclass, and a result file."""

import dataclasses
import json
import os
import re
import resource
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from absl import app, logging
from absl import flags as absl_flags
from etils import eapp, epath

from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import checkpoints

F = TypeVar("F")


def parse(kind: type[F], argv: Sequence[str]) -> F:
    """Builds the dataclass from a command line. A later flag overrides a --flagfile's."""
    try:
        expanded = absl_flags.FLAGS.read_flags_from_files(argv[1:])
    except absl_flags.Error as error:
        sys.exit(str(error))
    return eapp.make_flags_parser(kind, allow_abbrev=False)([argv[0], *expanded])


def main(run: Callable[[F], object], kind: type[F]) -> None:
    def call(flags: F) -> None:
        logging.set_verbosity(logging.WARNING)
        try:
            with hosts.joined():
                run(flags)
        except (UserError, OSError) as error:
            sys.exit(str(error))
        except KeyboardInterrupt:
            sys.exit(130)

    app.run(call, flags_parser=lambda argv: parse(kind, argv))


def settings(flags: Any) -> dict[str, Any]:
    """The flags that decide a result, which paths do not."""
    return {k: v for k, v in dataclasses.asdict(flags).items() if k not in ("data", "workdir")}


def claim(workdir: epath.Path, settings: dict[str, Any]) -> None:
    """Refuses a workdir of other settings, or one with files that the run would overwrite."""
    written = ("results.json", "model", "outputs", "autoencoder", "editor", "tense")
    checkpoints.claim(workdir, settings, written)


def named(name: str, corpus: Corpus) -> str:
    """The name of a folder of which a workdir has one for each corpus."""
    return f"{name}-{corpus.digest[:8]}"


def model_folder(workdir: epath.Path, name: str, corpus: Corpus) -> epath.Path:
    """Where a model's checkpoints are, for every binary that is given this workdir and corpus."""
    return workdir / "checkpoints" / named(name, corpus)


def write(path: os.PathLike[str] | str, content: str | bytes) -> None:
    """Writes a file and its folders. Every host calls it, and the first one writes."""
    storage.write({storage.path(path): content})


def fill(page: Path, name: str, text: str) -> None:
    """Replaces what stands between <!-- name --> and <!-- end --> in a page."""
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    write(page, block.sub(lambda _: f"{text.rstrip()}\n", page.read_text("utf-8"), 1))


def write_results(folder: epath.Path, results: dict[str, Any], start: float) -> dict[str, Any]:
    """Adds this process's time and peak memory, writes results.json, and prints the figures."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    results = results | {
        "minutes": (time.monotonic() - start) / 60,
        "peak_gib": peak / 2 ** (30 if sys.platform == "darwin" else 20),
    }
    write(folder / "results.json", json.dumps(results, indent=1) + "\n")
    for name, value in results.items():
        if isinstance(value, float):
            print(f"{name}\t{value:.2f}")
    return results
