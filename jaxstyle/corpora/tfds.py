"""Reads `tfds:NAME` through TensorFlow Datasets, patched so that it needs no TensorFlow."""

import contextlib
import functools
import glob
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

from jaxstyle.corpora.published import PUBLISHED, STYLES, download
from jaxstyle.runtime.cache import cache_folder
from jaxstyle.runtime.errors import UserError

TFDS_PREFIX = "tfds:"
# What a dataset's labels mean, where their own names do not say.
LABELS = {"yelp_polarity_reviews": {"negative": ["1"], "positive": ["2"]}}

_SPLITS = {"train": "train", "validation": "dev", "dev": "dev", "test": "test"}
# NAME[/CONFIG][:VERSION]. With a namespace, TFDS would download a dataset's code and run it.
_DATASET = re.compile(r"(\w+)(/[\w.-]+)?(:\d+(\.[\d*]+){2})?")
_RETRIES = 2  # TFDS's own 10 take over three minutes to find that there is no network.


def is_dataset(source: str) -> bool:
    """Whether a source is `tfds:NAME`, and no local path."""
    return source.startswith(TFDS_PREFIX) and not os.path.exists(source)


def labels_of(source: str) -> Mapping[str, list[str]]:
    """The labels that mean each style of `tfds:NAME`, or nothing if each label is a style."""
    return LABELS.get(_base_name(source), {})


def read_rows(
    source: str, text_column: str | None = None, label_column: str | None = None
) -> Iterator[tuple[str, str, str]]:
    """Yields the split, text and label of each example of `tfds:NAME`. No label reads as "".

    A column that is not named is the dataset's own choice of input or target.
    """
    import numpy as np  # `--help` names the corpora, and loads no NumPy.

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
            splits: dict[str, list[dict[str, str]]] = {}
            for split, style, lines in download(self.name):
                splits.setdefault(split, []).extend({"text": s, "label": style} for s in lines)
            return {split: self._generate_examples(rows) for split, rows in splits.items()}

        def _generate_examples(self, rows: list[dict[str, str]]) -> Iterator[tuple[int, Any]]:
            return enumerate(rows)

    for name in PUBLISHED:
        type(name, (Sentences,), {"name": name, "__module__": __name__})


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
