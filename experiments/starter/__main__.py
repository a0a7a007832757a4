"""Rebuilds the starter model. It needs the `tense` extra.

    python -m experiments.starter --flagfile=experiments/flags/starter.flags \\
        --data=YELP_FOLDER --workdir=DIR
    rm jaxstyle/starter/* && cp DIR/model/* jaxstyle/starter/
"""

import dataclasses
import tempfile
import time
from typing import Any

from etils import epath

from experiments import binary, label_tense
from jaxstyle.methods.interface import Method
from jaxstyle.recipes import assembly, autoencoder, editor, ns
from jaxstyle.recipes.quality import measure
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.text.corpus import read_corpus

_EXAMPLES = 4  # Of each style: the package carries no more of the corpus than these.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """A model of sentiment and tense.

    Attributes:
        data: A sentiment corpus folder. A tagger adds the tense labels.
        workdir: Receives results.json and model/. The same command resumes.
        editor_epochs: The editor's passes over the corpus.
        autoencoder_epochs: The autoencoder's.
        autoencoder_size: Of its semantic vector.
    """

    data: str
    workdir: epath.Path
    editor_epochs: float
    autoencoder_epochs: float
    autoencoder_size: int


def run(flags: Flags) -> dict[str, Any]:
    start, tense = time.monotonic(), flags.workdir / "tense"
    binary.claim(flags.workdir, binary.settings(flags))
    if not hosts.first(tense.exists):
        label_tense.main(label_tense.Flags(data=flags.data, out=str(tense)))
    with tempfile.TemporaryDirectory() as local:  # A corpus cannot be read from a bucket.
        for path in tense.iterdir():
            path.copy(epath.Path(local, path.name))
        data = WordCorpus.of(read_corpus([f"sentiment={flags.data}", f"tense={local}"]))
    edit = dataclasses.replace(editor.sized(data), epochs=flags.editor_epochs)
    coder = autoencoder.Settings(
        size=flags.autoencoder_size, vector_size=edit.vector_size, epochs=flags.autoencoder_epochs
    )
    codec = autoencoder.train(data, coder, flags.workdir / "autoencoder")
    methods: dict[str, Method] = {
        "edit": editor.train(data, edit, flags.workdir / "editor"),
        "ns": dataclasses.replace(ns.fit(data, codec)[0], scale=ns.SCALE),
    }
    settings = {"editor": dataclasses.asdict(edit), "autoencoder": dataclasses.asdict(coder)}
    model = assembly.assemble(data.corpus, methods, settings | {"seed": 0}, keep_examples=True)
    model = dataclasses.replace(model, quality=measure(model, data.corpus))
    examples = {name: each[:_EXAMPLES] for name, each in model.examples.items()}
    dataclasses.replace(model, examples=examples).save(flags.workdir / "model")
    return binary.write_results(flags.workdir, {"settings": model.settings, **model.quality}, start)


if __name__ == "__main__":
    binary.main(run, Flags)
