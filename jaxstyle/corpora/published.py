"""Corpora that are downloaded by name, as files that are checked against their hashes."""

import dataclasses
import os
import pathlib
from collections.abc import Iterator, Mapping

from jaxstyle.corpora.downloads import fetch, kept_folder
from jaxstyle.corpora.pairs import PAIRS
from jaxstyle.runtime.errors import UserError

STYLES = ("negative", "positive")  # Of the files that end in .0 and .1.


@dataclasses.dataclass(frozen=True)
class Published:
    """Files `sentiment.SPLIT.LABEL` under a URL, and the git blob hash of each "SPLIT.LABEL"."""

    credit: str
    url: str
    blobs: Mapping[str, str]


PUBLISHED = {
    "shen_yelp": Published(
        "Sentences of Yelp reviews, from Shen et al. (2017).",
        "https://raw.githubusercontent.com/shentianxiao/language-style-transfer/"
        "f078a9d342705ea62b04dd3ac5926d3467c2ac63/data/yelp",
        {
            "train.0": "036fc63dbd061c90f6ee7239153a091e65efebaf",
            "train.1": "bacfff7637e2e98b9c37590c29e81f0ec99bf7ab",
            "dev.0": "1d011d817f637bece07533d8ef8e70227298f980",
            "dev.1": "f36e27ed83f3581ed17470ed4add7a2e56845df5",
            "test.0": "897fb6c896404c65f6dc062a9827f2d6b586ad59",
            "test.1": "219a8fb4b7c10520f21422e273dc38c72c0100c9",
        },
    ),
    "li_amazon": Published(
        "Sentences of Amazon reviews, from Li et al. (2018) and He and McAuley (2016).",
        "https://raw.githubusercontent.com/lijuncen/Sentiment-and-Style-Transfer/"
        "14a48fa3f49a5d0020083830901037a4640deab4/data/amazon",
        {
            "train.0": "fb85465678d4d1a9c02ec2107813c77bf290ffc9",
            "train.1": "716a1737620c68250f19c31ae80195561c55a24f",
            "dev.0": "eee39d0f988caf3a0ef4379c2cbed3bb229f3fb1",
            "dev.1": "b380e60b982716ef8cec8ab3e6e233583c9fe8af",
            "test.0": "22d0e2f75fd8702ced7f9bc423f6de1bfcd25318",
            "test.1": "8719c4ddad7e30caddc64b8242e53eadee07c41d",
        },
    ),
}


def is_published(source: str) -> bool:
    """Whether a source is a published corpus's name, and no local path."""
    return source in PUBLISHED and not os.path.exists(source)


def locate(source: str) -> pathlib.Path:
    """The path that a source means: for a published corpus its folder, made on first use."""
    if source in PAIRS and not os.path.exists(source):
        raise UserError(f"{source} is a corpus of pairs. Give it as --pairs={source}.")
    if not is_published(source):
        return pathlib.Path(os.path.expanduser(source))
    files = (
        (f"{split}.{style}.txt", "\n".join([*lines, ""]))
        for split, style, lines in download(source)
    )
    return kept_folder(source, files)


def download(name: str) -> Iterator[tuple[str, str, list[str]]]:
    """Yields the split, style and lines of each file of a published corpus."""
    published = PUBLISHED[name]
    for file, blob in published.blobs.items():
        content = fetch(name, f"{published.url}/sentiment.{file}", blob)
        split, label = file.split(".")
        lines = [line.decode(errors="replace") for line in content.splitlines()]
        yield split, STYLES[int(label)], lines
