"""Times the starter, gate included, at this machine's own precision.

python -m benchmarks.seq2seq.starter --data=CORPORA --out=experiments/results/starter/speed.json
"""

import dataclasses
import functools
import pathlib
import tempfile
from typing import cast

import jaxstyle
from benchmarks import processes, records
from benchmarks.seq2seq.timing import CT2_SETTINGS, Texts, best, peer_rates, rate
from experiments import binary
from experiments.starter import tasks
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.nn.linear import compute_dtype

_SOURCES = {"yelp": 1000, "film": 300}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """What to time.

    Attributes:
        data: A folder of corpora, as docs/starter.md lays it out.
        out: The result file.
    """

    data: pathlib.Path
    out: str


def run(flags: Flags) -> None:
    from benchmarks.seq2seq import peers

    sets: dict[str, Texts] = {task: {} for task in _SOURCES}
    for task, count in _SOURCES.items():
        for text, to, _ in tasks.cases(flags.data, task, "test", count):
            sets[task].setdefault(to, []).append(text)
    command = ["-m", "jaxstyle", "transfer", "--to=positive", "--method=seq2seq"]
    runs = [processes.measure([*command, text], {}) for text in sets["yelp"]["positive"][:6]]
    model, precision = jaxstyle.load(), compute_dtype().name
    method = cast(Seq2Seq, model.methods["seq2seq"])
    transfer = functools.partial(model.transfer, method="seq2seq")
    timed = functools.partial(peer_rates, sets=sets)
    for _ in ("compiling", "timed"):
        rates = {"jaxstyle": {name: rate(transfer, each) for name, each in sets.items()}}
    source = method.base_name.source
    with tempfile.TemporaryDirectory() as folder:
        engine = functools.partial(peers.with_ctranslate2, source, peers.converted(source, folder))
        tried = [timed(engine("int8", *settings)) for settings in CT2_SETTINGS]
        rates["CTranslate2, int8"] = best(tried)
    rates["Transformers"] = timed(peers.with_transformers(source, precision), share=4)
    results = {
        "precision": precision,
        "one_sentence_seconds": sorted(each["seconds"] for each in runs[1:])[2],
        "sentences_a_second": rates,
    }
    print(records.write(flags.out, results))


if __name__ == "__main__":
    binary.main(run, Flags)
