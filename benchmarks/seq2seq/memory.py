"""The peak memory of `jaxstyle transfer` on a large file.

    python -m benchmarks.seq2seq.memory --model=YELP_MODEL --input=YELP/train.negative.txt \\
        --to=positive --out=experiments/results/seq2seq/memory.json
"""

import dataclasses
import itertools
import tempfile

from benchmarks import processes, records
from experiments import binary


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """What to rewrite.

    Attributes:
        model: A model's folder.
        input: A text file, whose first lines are taken.
        to: The target style.
        out: The result file.
        sentences: How many lines.
    """

    model: str
    input: str
    to: str
    out: str
    sentences: int = 100_000


def run(flags: Flags) -> None:
    with open(flags.input, "rb") as whole, tempfile.NamedTemporaryFile() as part:
        lines = list(itertools.islice(whole, flags.sentences))
        part.writelines(lines)
        part.flush()
        options = [f"--model={flags.model}", f"--to={flags.to}", f"--input={part.name}"]
        found = processes.measure(["-m", "jaxstyle", "transfer", *options], {})
    print(records.write(flags.out, {"sentences": len(lines), "peak_mib": found["peak_mib"]}))


if __name__ == "__main__":
    binary.main(run, Flags)
