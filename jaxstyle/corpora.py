"""Corpora that are fetched by name, through TensorFlow Datasets and without TensorFlow."""

import contextlib
import dataclasses
import functools
import glob
import hashlib
import importlib
import importlib.util
import io
import itertools
import logging
import os
import pathlib
import re
import sys
import tempfile
import types
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from jaxstyle.runtime.cache import cache_folder
from jaxstyle.runtime.errors import UserError

TFDS_PREFIX = "tfds:"
STYLES = ("negative", "positive")  # Of the published corpora, whose files end in .0 and .1.
# What a dataset's labels mean, where their own names do not say.
LABELS = {"yelp_polarity_reviews": {"negative": ["1"], "positive": ["2"]}}

_SPLITS = {"train": "train", "validation": "dev", "dev": "dev", "test": "test"}
# NAME[/CONFIG][:VERSION]. With a namespace, TFDS would download a dataset's code and run it.
_DATASET = re.compile(r"(\w+)(/[\w.-]+)?(:\d+(\.[\d*]+){2})?")
_RETRIES = 2  # TFDS's own 10 take over three minutes to find that there is no network.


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


def is_dataset(source: str) -> bool:
    """Whether a source is `tfds:NAME`, and no local path."""
    return source.startswith(TFDS_PREFIX) and not os.path.exists(source)


def is_published(source: str) -> bool:
    """Whether a source is a published corpus's name, and no local path."""
    return source in PUBLISHED and not os.path.exists(source)


def locate(source: str) -> pathlib.Path:
    """The path that a source means: for a published corpus its folder, made on first use."""
    if not is_published(source):
        return pathlib.Path(source).expanduser()
    folder = cache_folder("corpora") / source
    if not folder.is_dir():
        _write_folder(source, folder)
    return folder


def labels_of(source: str) -> Mapping[str, list[str]]:
    """The labels that mean each style of `tfds:NAME`, or nothing if each label is a style."""
    return LABELS.get(_base_name(source), {})


def read_rows(
    source: str, text_column: str | None = None, label_column: str | None = None
) -> Iterator[tuple[str, str, str]]:
    """Yields the split, text and label of each example of `tfds:NAME`. No label reads as "".

    A column that is not named is the dataset's own choice of input or target.
    """
    builder = _builder(source)
    text = _column(builder, source, text_column, "text")
    label = _column(builder, source, label_column, "label")
    if builder.info.features[text].np_dtype != np.object_:
        raise UserError(f"The column {text!r} of {source} does not hold text.")
    _prepare(builder, source)
    splits = [split for split in _SPLITS if split in builder.info.splits]
    if "train" not in splits:
        raise UserError(f"{source} has no train split, only: {', '.join(builder.info.splits)}.")
    names = getattr(builder.info.features[label], "names", None)
    for split in splits:
        try:
            examples = builder.as_data_source(split)
            if len(examples) != (listed := builder.info.splits[split].num_examples):
                raise ValueError(f"{split} holds {len(examples):,} of its {listed:,} examples")
            for example in examples:
                value = example[label]
                if names is not None:
                    value = names[value] if value >= 0 else ""
                yield _SPLITS[split], _text(example[text]), _text(value)
        except (NotImplementedError, OSError, ValueError) as error:
            raise UserError(
                f"Cannot read {source} in {builder.data_dir}: {_cause(error)}. Remove that folder "
                "or set TFDS_DATA_DIR to another, and it is prepared anew."
            ) from error


def blob_hash(content: bytes) -> str:
    """What `git hash-object` prints for a file."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


@functools.cache
def register() -> None:
    """Defines a TFDS builder for each published corpus, under the same name."""
    import tensorflow_datasets as tfds

    class Sentences(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
        VERSION = tfds.core.Version("1.0.0")

        def _info(self) -> Any:
            features = {
                "text": tfds.features.Text(),
                "label": tfds.features.ClassLabel(names=STYLES),
            }
            return tfds.core.DatasetInfo(
                builder=self,
                description=PUBLISHED[self.name].credit,
                features=tfds.features.FeaturesDict(features),
                supervised_keys=("text", "label"),
                disable_shuffling=True,  # Outputs and references follow the files line for line.
            )

        def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
            published = PUBLISHED[self.name]
            splits: dict[str, list[tuple[int, bytes]]] = {}
            for name, blob in published.blobs.items():
                url = f"{published.url}/sentiment.{name}"
                content = dl_manager.download(url).read_bytes()
                if (found := blob_hash(content)) != blob:
                    raise UserError(f"{url} arrived damaged: its hash is {found}, not {blob}")
                split, label = name.split(".")
                splits.setdefault(split, []).append((int(label), content))
            return {split: self._generate_examples(files) for split, files in splits.items()}

        def _generate_examples(self, files: list[tuple[int, bytes]]) -> Iterator[tuple[int, Any]]:
            return enumerate(
                {"text": _text(line), "label": label}
                for label, content in files
                for line in content.splitlines()
            )

    for name in PUBLISHED:
        type(name, (Sentences,), {"name": name, "__module__": __name__})


def _write_folder(name: str, folder: pathlib.Path) -> None:
    """Writes a published corpus as SPLIT.STYLE.txt files, which appear together or not at all."""
    files: dict[str, list[str]] = {}
    for split, text, style in read_rows(name):
        files.setdefault(f"{split}.{style}.txt", []).append(f"{text}\n")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := pathlib.Path(scratch, name)).mkdir()
        for file, lines in files.items():
            (draft / file).write_text("".join(lines), "utf-8")
        if not folder.is_dir():  # Another process may have been faster.
            draft.rename(folder)


def _base_name(source: str) -> str:
    if not (match := _DATASET.fullmatch(source.removeprefix(TFDS_PREFIX))):
        raise UserError(f"{source!r} is not tfds:NAME[/CONFIG][:VERSION], such as tfds:glue/sst2.")
    return match[1]


def _data_folder() -> pathlib.Path:
    folder = os.environ.get("TFDS_DATA_DIR", "")
    if "://" in folder:
        raise UserError("TFDS_DATA_DIR must be a local folder")
    return pathlib.Path(folder or cache_folder("tfds")).expanduser()


def _builder(source: str) -> Any:
    name = _base_name(source)
    with _reporting(f"Cannot open {source}"):
        import tensorflow_datasets as tfds

        register()
        if name not in PUBLISHED:
            # TFDS stops listing its datasets at the first that needs TensorFlow, before these.
            importlib.import_module("tensorflow_datasets.text")
        with _settings():
            try:
                return tfds.builder(source.removeprefix(TFDS_PREFIX), data_dir=_data_folder())
            except tfds.core.registered.DatasetNotFoundError:
                raise UserError(
                    f"TFDS has no such dataset, and none is prepared in {_data_folder()}"
                ) from None


def _column(builder: Any, source: str, wanted: str | None, role: str) -> str:
    """The named column, or else the supervised one, or else the only one of the right kind."""
    import tensorflow_datasets as tfds

    features = builder.info.features
    items = features.items() if isinstance(features, tfds.features.FeaturesDict) else ()
    single = {k: f for k, f in items if isinstance(f, tfds.features.Tensor) and not f.shape}
    kind, place = (tfds.features.Text, 0) if role == "text" else (tfds.features.ClassLabel, 1)
    of_kind = [name for name, feature in single.items() if isinstance(feature, kind)]
    usual = [*(builder.info.supervised_keys or ())[place : place + 1], role]
    for name in [wanted] if wanted else usual + (of_kind if len(of_kind) == 1 else []):
        if isinstance(name, str) and name in single:
            return name
    raise UserError(
        f"There is no column {wanted or role!r} in {source}. Its columns of single values are: "
        f"{', '.join(map(repr, single)) or 'none'}."
    )


def _prepare(builder: Any, source: str) -> None:
    """Downloads into a folder that is then removed, so that a bad file is never met twice."""
    import tensorflow_datasets as tfds

    if builder.data_path.exists():
        return
    print(f"Downloading and preparing {source}, once, in {builder.data_dir}.", file=sys.stderr)
    root = _data_folder()
    root.mkdir(parents=True, exist_ok=True)
    config = tfds.download.DownloadConfig(
        try_download_gcs=False, manual_dir=root / "downloads" / "manual"
    )
    with (
        _reporting(f"Cannot download and prepare {source}"),
        tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True) as downloads,
        _settings(sys.modules[type(builder).__module__]),
    ):
        # Parquet, as the other formats need TensorFlow or Linux.
        builder.download_and_prepare(
            download_dir=downloads, download_config=config, file_format="parquet"
        )


@contextlib.contextmanager
def _reporting(failure: str) -> Iterator[None]:
    """Turns whatever a dataset's code raises into one message, and drops what TFDS prints."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    except Exception as error:
        raise UserError(f"{failure}: {_cause(error)}.") from error
    finally:
        logging.disable(level)


@contextlib.contextmanager
def _settings(*modules: types.ModuleType) -> Iterator[None]:
    """Sets what TFDS has no option for, and lends it and `modules` TensorFlow's file functions."""
    from tensorflow_datasets.core import file_adapters, shuffle
    from tensorflow_datasets.core.download import downloader, extractor
    from tensorflow_datasets.core.utils import gcs_utils, tqdm_utils

    changes: list[tuple[Any, str, Any]] = [
        # TFDS 4.9.10's own silently loses most of a parquet file after its first 100 examples.
        (file_adapters, "_batched", _batched),
        (gcs_utils, "_is_gcs_disabled", True),
        (downloader, "MAX_RETRIES", _RETRIES),
        (tqdm_utils, "_active", sys.stderr.isatty()),
    ]
    if not importlib.util.find_spec("tensorflow"):
        gfile = _PartOfTensorFlow(
            GFile=_open, exists=os.path.exists, remove=os.remove, listdir=os.listdir, glob=glob.glob
        )
        tf = _PartOfTensorFlow(
            io=_PartOfTensorFlow(gfile=gfile), compat=_PartOfTensorFlow(as_text=_text)
        )
        changes += [(m, "tf", tf) for m in (extractor, shuffle, *modules) if "tf" in vars(m)]
    with contextlib.ExitStack() as stack:
        for module, name, value in changes:
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        yield


class _PartOfTensorFlow(types.SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        raise AttributeError("its code needs TensorFlow, so run `pip install tensorflow`")


def _batched(examples: Iterable[Any], n: int) -> Iterator[list[Any]]:
    rest = iter(examples)
    while batch := list(itertools.islice(rest, n)):
        yield batch


def _open(path: str, mode: str = "r") -> Any:
    return open(path, mode, encoding=None if "b" in mode else "utf-8")


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
