"""The training text of the starter's corpora, downloaded or read from a local folder."""

import csv
import pathlib
from collections.abc import Iterator

from experiments.starter.sentences import written_out
from jaxstyle import corpora
from jaxstyle.corpora import downloads
from jaxstyle.corpora.published import STYLES
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import lines
from jaxstyle.text.pairs import Pair, published

# The name of each corpus's folder within a local one.
FOLDERS = {
    "shen_yelp": "yelp",
    "li_amazon": "amazon",
    "imdb_pairs": "imdb_pairs",
    "paradetox": "paradetox",
    "ud_ewt": "ud_ewt",
}

# UD English EWT (Silveira et al., 2014; CC BY-SA 4.0). The starter trains on its dev file alone.
EWT_URL = "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b"
EWT_FILE, EWT_BLOB = "en_ewt-ud-dev.conllu", "a994b6990643429070ecc6e236d26ad6a04bfefb"
_TEXT = "# text = "


def training_sentences(name: str, local: lines.Path | None = None) -> list[str]:
    """As prose, in the files' order. Pairs give both sides, so a sentence may occur again."""
    return [written_out(text, name) for text in _texts(name, local)]


def other_sentences(local: lines.Path | None = None) -> list[str]:
    """Shen et al.'s dev and test, from which many of the written pairs' sentences come.

    They hold Li et al.'s test sentences too, so they only serve to look up hashes.
    """
    folder = _folder("shen_yelp", local)
    paths = [] if local else [*folder.glob("dev.*.txt"), *folder.glob("test.*.txt")]
    return [written_out(text, "shen_yelp") for path in paths for text in _lines(path)]


def training_pairs(name: str, local: lines.Path | None = None) -> list[Pair]:
    """Those of `paradetox`, toxic to neutral, or of `imdb_pairs`, negative to positive."""
    if name not in corpora.PAIRS:
        raise UserError(f"{name} has no pairs. These have: {', '.join(corpora.PAIRS)}.")
    (old, new), *rows = csv.reader(lines.read_lines(_folder(name, local) / "train.csv"))
    return [Pair(source, target, old, new) for source, target in rows]


def _texts(name: str, local: lines.Path | None) -> list[str]:
    folder = _folder(name, local)
    if name == "ud_ewt":
        return [t.removeprefix(_TEXT) for t in _lines(folder / EWT_FILE) if t.startswith(_TEXT)]
    if name not in corpora.PAIRS:
        return [text for style in STYLES for text in _lines(folder / f"train.{style}.txt")]
    sides = [text for pair in training_pairs(name, local) for text in (pair.source, pair.target)]
    return sides + (_lines(folder / "train.unchanged.txt") if name == "imdb_pairs" else [])


def _lines(path: pathlib.Path) -> list[str]:
    return [text for line in lines.read_lines(path) if (text := line.strip())]


def _folder(name: str, local: lines.Path | None) -> pathlib.Path:
    if name not in FOLDERS:
        raise UserError(f"The starter has no corpus {name!r}. It has: {', '.join(FOLDERS)}.")
    if local:
        return pathlib.Path(local).expanduser() / FOLDERS[name]
    if name == "ud_ewt":
        return downloads.kept_folder(name, _ewt_files())
    return published.folder(name) if name in corpora.PAIRS else corpora.locate(name)


def _ewt_files() -> Iterator[tuple[str, str]]:
    yield EWT_FILE, downloads.fetch("ud_ewt", f"{EWT_URL}/{EWT_FILE}", EWT_BLOB).decode()
