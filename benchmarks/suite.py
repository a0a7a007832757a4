"""Times every feature through Python and the command line. See docs/results/speed.md.

python -m benchmarks.suite --data=CORPUS_FOLDER
"""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import processes, records
from benchmarks.features import FEATURES
from benchmarks.inputs import LONG_LINE, Inputs
from experiments import binary
from jaxstyle.runtime.errors import UserError

COMMAND_LINE = "command_line"


@dataclasses.dataclass(frozen=True)
class Flags:
    """The suite.

    Attributes:
        data: A corpus folder of negative and positive sentences, with a test split.
        largest: The sentences in the largest input.
        only: Some of the features. The others keep their figures in the result file.
        out: The result file.
    """

    data: str
    largest: int = 100_000
    only: tuple[str, ...] = (*FEATURES, COMMAND_LINE)
    out: Path = Path("experiments/results/suite.json")


def commands(inputs: Inputs) -> Iterator[tuple[str, int, list[str]]]:
    """Each command's name, its sentences and its arguments. They share a compilation cache."""
    folder, data = inputs.folder, f"--data={inputs.data}"
    yield "`--help`", 0, ["--help"]
    edit, ns = (["transfer", "--to=positive", f"--method={name}"] for name in ("edit", "ns"))
    yield "`transfer`, the first time", 1, [*edit, "The soup was cold."]
    for name, rewrite in (("`transfer`", edit), ("`transfer --method=ns`", ns)):
        for size in inputs.sizes():
            yield name, size, [*rewrite, f"--input={inputs.file(size)}"]
    for size in inputs.sizes(LONG_LINE)[:1]:
        long = f"--input={inputs.file(size, long=True)}"
        yield "`transfer`, long lines", size, [*edit, long]
        yield "`transfer --method=ns --beam=8`", size, [*ns, "--beam=8", long]
    for size in inputs.sizes(10)[::2]:
        style = f"--style=new={inputs.file(size)}"
        yield "`add-style`", size, ["add-style", style, f"--out={folder}/added-{size}"]
    yield "`inspect --report`", 0, ["inspect", f"--report={folder}/styles.html"]
    scored, tests = [data, f"--outputs={inputs.outputs()}"], len(inputs.corpus.test)
    yield "`evaluate --report`", tests, ["evaluate", *scored, f"--report={folder}/report.html"]
    places = [f"--out={folder}/sheets", f"--key={folder}/key.json"]
    yield "`sheets write`", tests, ["sheets", "write", *scored, *places]
    size = inputs.largest // 10
    own = [f"--data={inputs.corpus_folder(size)}", f"--out={folder}/trained"]
    yield "`train --minutes=0.5`", size, ["train", *own, "--minutes=0.5"]


def measure(feature: str, inputs: Inputs) -> list[dict[str, Any]]:
    """Nothing is compiled beforehand. Only the corpus's judges come from the user's cache."""
    if feature == COMMAND_LINE:
        cache = {"JAX_COMPILATION_CACHE_DIR": str(inputs.folder / "compiled")}
        cache["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        return [
            {"case": name, "size": size, **processes.measure(["-m", "jaxstyle", *rest], cache)}
            for name, size, rest in commands(inputs)
        ]
    arguments = map(str, (feature, inputs.data, inputs.largest, inputs.folder))
    uncached = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
    if subprocess.call([sys.executable, "-m", "benchmarks.features", *arguments], env=uncached):
        raise UserError(f"Timing {feature} failed.")
    return json.loads((inputs.folder / f"{feature}.json").read_text("utf-8"))


def main(flags: Flags) -> None:
    if unknown := set(flags.only) - set(Flags.only):
        raise UserError(f"There is no feature {unknown.pop()}. Choose from: {' '.join(Flags.only)}")
    kept = json.loads(flags.out.read_text("utf-8"))["features"] if flags.out.exists() else {}
    with tempfile.TemporaryDirectory() as folder:
        for feature in flags.only:
            kept[feature] = measure(feature, Inputs(flags.data, flags.largest, Path(folder)))
            for row in kept[feature]:
                print(f"{row['case']}\t{row['size']}\t{row['seconds']:.2f}", flush=True)
            ordered = {name: kept[name] for name in Flags.only if name in kept}
            records.write(flags.out, {"features": ordered})


if __name__ == "__main__":
    binary.main(main, Flags)
