"""Times `jaxstyle transfer` in new processes, beside T5-small if the `judges` extra is installed.

python -m benchmarks.transfer --data=CORPUS_FOLDER [--peer]
"""

import dataclasses
import json
import pathlib
import random
import tempfile
import time
from typing import Any

from benchmarks.processes import measure
from experiments import binary
from jaxstyle.evaluation.tables import grid
from jaxstyle.text.corpus import read_corpus


@dataclasses.dataclass(frozen=True)
class Flags:
    """Measures the starter model through the command line.

    Attributes:
        data: A sentiment corpus folder. Its negative sentences are rewritten, so all need edits.
        lines: The size of the large input.
        peer: Also times T5-small, which downloads it.
        out: Where the measurements go.
        page: The page whose table is replaced.
    """

    data: str
    lines: int = 20_000
    peer: bool = False
    out: str = "experiments/results/transfer_speed.json"
    page: str = "docs/benchmarks.md"


def t5_seconds(sentences: list[str]) -> float:
    """Greedy decoding in bfloat16, in sorted batches, of outputs as long as their inputs."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    kind = transformers.AutoModelForSeq2SeqLM
    model = kind.from_pretrained("google-t5/t5-small", dtype=torch.bfloat16).eval()
    sentences, start = sorted(sentences, key=len), time.monotonic()
    for first in range(0, len(sentences), 100):
        inputs = tokenizer(sentences[first : first + 100], padding=True, return_tensors="pt")
        length = round(inputs.attention_mask.sum(1).float().mean().item())
        model.generate(**inputs, min_new_tokens=length, max_new_tokens=length)
    return time.monotonic() - start


def main(flags: Flags) -> None:
    sentences = read_corpus([flags.data]).sentences("train", "negative")
    sentences = random.Random(0).sample(sentences, min(flags.lines, len(sentences)))
    results: dict[str, dict[str, Any]] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "input.txt")
        for name, method, texts in (
            ("One sentence, nothing compiled", "edit", ["The soup was cold."]),
            ("One sentence", "edit", ["The waiter was rude."]),
            ("`edit`, compiling for a large input", "edit", sentences),
            ("`ns`, compiling for a large input", "ns", sentences),
        ):
            path.write_text("\n".join(texts), encoding="utf-8")
            command = ["-m", "jaxstyle", "transfer", "--to=positive", f"--method={method}"]
            taken = measure([*command, f"--input={path}"], {"JAXSTYLE_CACHE": folder})
            results[name] = {"sentences": len(texts), **taken}
    if flags.peer:
        few = sentences[:500]
        results["T5-small, decoding only"] = {"sentences": len(few), "seconds": t5_seconds(few)}
    pathlib.Path(flags.out).write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    rows = [
        {
            "Run": name,
            "Sentences": f"{each['sentences']:,}",
            "Seconds": f"{each['seconds']:.1f}",
            "A second": f"{each['sentences'] / each['seconds']:,.0f}" * (each["sentences"] > 1),
            "Peak MiB": str(each.get("peak_mib", "")),
        }
        for name, each in results.items()
    ]
    binary.fill(pathlib.Path(flags.page), "command line", grid(rows, markdown=True))
    print(grid(rows))


if __name__ == "__main__":
    binary.main(main, Flags)
