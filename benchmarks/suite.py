"""Times every feature through Python and the command line. See docs/results/speed.md.

python -m benchmarks.suite --data=CORPUS_FOLDER
"""

import dataclasses
import json
import re
import tempfile
from pathlib import Path

from benchmarks import commands, processes, records
from benchmarks.features import FEATURES
from benchmarks.inputs import EVALUATED, Inputs
from experiments import binary
from jaxstyle.runtime.errors import UserError

COMMAND_LINE = "command_line"


@dataclasses.dataclass(frozen=True)
class Flags:
    """The suite.

    Attributes:
        data: A corpus folder of negative and positive sentences, with a test split.
        largest: The sentences in the largest input.
        evaluated: The most sentences in an evaluation from Python.
        only: Some of the features. The others keep their figures in the result file.
        rows: A regular expression. Only rows with it in "NAME SIZE" are renewed.
        out: The result file.
    """

    data: str
    largest: int = 100_000
    evaluated: int = EVALUATED
    only: tuple[str, ...] = (*FEATURES, COMMAND_LINE)
    rows: str = ""
    out: Path = Path("experiments/results/suite.json")


def measure(feature: str, inputs: Inputs, pattern: str) -> list[records.Row]:
    """Nothing is compiled beforehand. The corpus's judges and BART come from the user's cache."""
    if feature == COMMAND_LINE:
        return commands.measure(inputs, pattern)
    given = map(str, (feature, pattern, *dataclasses.astuple(inputs)))
    processes.run(["-m", "benchmarks.features", *given], {"JAX_ENABLE_COMPILATION_CACHE": "false"})
    return json.loads((inputs.folder / f"{feature}.json").read_text("utf-8"))


def _check(flags: Flags) -> None:
    if unknown := set(flags.only) - set(Flags.only):
        raise UserError(f"There is no feature {unknown.pop()}. Choose from: {' '.join(Flags.only)}")
    try:
        re.compile(flags.rows)
    except re.error as error:
        raise UserError(f"--rows is no regular expression: {error}.") from None


def main(flags: Flags) -> None:
    _check(flags)
    kept = json.loads(flags.out.read_text("utf-8"))["features"] if flags.out.exists() else {}
    renewed = False
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(flags.data, flags.largest, Path(folder), flags.evaluated)
        for feature in flags.only:
            if not (rows := measure(feature, inputs, flags.rows)):
                continue
            for row in rows:
                print(f"{row['case']}\t{row['size']}\t{row['seconds']:.2f}", flush=True)
            kept[feature] = records.merged(kept.get(feature, []), rows) if flags.rows else rows
            ordered = {name: kept[name] for name in Flags.only if name in kept}
            records.write(flags.out, {"features": ordered})
            renewed = True
    if flags.rows and not renewed:
        raise UserError(f"No row of {', '.join(flags.only)} matches {flags.rows!r}.")


if __name__ == "__main__":
    binary.main(main, Flags)
