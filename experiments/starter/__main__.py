"""Rebuilds the starter model. It needs the `starter` extra.

python -m experiments.starter --flagfile=experiments/flags/starter.flags --workdir=DIR
"""

import dataclasses
import pathlib
import tempfile
from typing import Literal

from etils import epath

import jaxstyle
from experiments import binary, label_tense
from experiments.starter import corpora, lessons, rounds
from jaxstyle.methods.interface import Method
from jaxstyle.recipes import assembly, autoencoder, editor, ns
from jaxstyle.recipes.quality import measure
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.corpus import read_corpus

_EXAMPLES = 4  # Of each style: the package carries no more of the corpus than these.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """The starter: an adapter for all of its styles, and edit and NS for sentiment and tense.

    Attributes:
        workdir: A local folder that receives model/. The same command resumes.
        data: A folder of corpora, to use in place of the downloads.
        only: Trains the adapter alone, and keeps the rest of the installed starter.
        editor_epochs: The editor's passes over the corpus.
        autoencoder_epochs: The autoencoder's.
        autoencoder_size: Of its semantic vector.
    """

    workdir: pathlib.Path
    data: str | None = None
    only: Literal["seq2seq"] | None = None
    editor_epochs: float
    autoencoder_epochs: float
    autoencoder_size: int

    @property
    def yelp(self) -> str:
        return f"{self.data}/{corpora.FOLDERS['shen_yelp']}" if self.data else "shen_yelp"


def of_words(flags: Flags) -> jaxstyle.Model:
    """From Yelp's sentences, to which a tagger adds the tense labels."""
    if not (tense := flags.workdir / "tense").exists():
        with tempfile.TemporaryDirectory(dir=flags.workdir) as scratch:
            label_tense.main(label_tense.Flags(data=flags.yelp, out=f"{scratch}/tense"))
            pathlib.Path(scratch, "tense").rename(tense)
    data = WordCorpus.of(read_corpus([f"sentiment={flags.yelp}", f"tense={tense}"]))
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
    examples = {name: each[:_EXAMPLES] for name, each in model.examples.items()}
    return dataclasses.replace(model, examples=examples)


def run(flags: Flags) -> None:
    binary.claim(epath.Path(flags.workdir), binary.settings(flags))
    words = jaxstyle.load() if flags.only else of_words(flags)
    adapter, sizes = rounds.train(flags.data, flags.workdir)
    data = words.settings["data"]
    model = dataclasses.replace(
        words,
        attributes=lessons.ATTRIBUTES,
        methods={"seq2seq": adapter, "edit": words.methods["edit"], "ns": words.methods["ns"]},
        settings={**words.settings, "data": data | {"sentences": sizes | data["sentences"]}},
    )
    quality = measure(model, read_corpus([f"sentiment={flags.yelp}"]))
    dataclasses.replace(model, quality=quality).save(flags.workdir / "model")


if __name__ == "__main__":
    binary.main(run, Flags)
