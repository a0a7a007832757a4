import argparse
import dataclasses
import functools
import hashlib
import http.server
import io
import socket
import sys
import tarfile
import threading

import numpy as np
import pytest

from experiments.starter import corpora as starter
from jaxstyle import corpora
from jaxstyle.cli import data, main
from jaxstyle.corpora import downloads, pairs, published
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets
from jaxstyle.text.corpus import read_corpus

FILES = {  # Dev is longer than a batch of TFDS's parquet writer, which is 100.
    f"{split}.{label}": "".join(f"the {split} {c} was {word} .\n" for c in "zébraz" * copies)
    for split, copies in [("train", 1), ("dev", 20), ("test", 1)]
    for label, word in enumerate(["bad", "good"])
}

REVIEWS = (
    "Sentiment\tText\tbatch_id\n"
    'Positive\t"We saw ""Zoë"" in {0}.<br /><br />The {0} cast was superb. Yes!"\t4\n'
    'Negative\t"We saw ""Zoë"" in {0}.<br /><br />The {0} cast was dull. No!"\t4\n'
)
TABLES = {
    "paradetox.tsv": "toxic\tneutral1\tneutral2\tneutral3\n"
    + "".join(f"darn , page p{n}x isn 't up .\tPage p{n}x isn't up.\t\t\n" for n in range(60)),
    "train_paired.tsv": REVIEWS.format("Paris"),
    "dev_paired.tsv": REVIEWS.format("Rome"),
}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + self.server.missing_bytes))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Serves both published corpora on the loopback address, and lets nothing else be reached."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.files = {f"/sentiment.{name}": text.encode() for name, text in FILES.items()}
    server.asked, server.missing_bytes, elsewhere = [], 0, []
    blobs = {name: downloads.blob_hash(text.encode()) for name, text in FILES.items()}
    for name, real in corpora.PUBLISHED.items():
        assert real.blobs.keys() == blobs.keys()
        local = dataclasses.replace(real, url=server.url, blobs=blobs)
        monkeypatch.setitem(corpora.PUBLISHED, name, local)

    def only_the_server(resolve, host, port, *args, **kwargs):
        if (host, port) != server.server_address:
            elsewhere.append(host)
            raise OSError(f"{host} is not the test's server")
        return resolve(host, port, *args, **kwargs)

    resolve = functools.partial(only_the_server, socket.getaddrinfo)
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("JAXSTYLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TFDS_DATA_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    assert not elsewhere


@pytest.fixture
def tables(server, monkeypatch):
    """Serves both corpora of pairs too."""
    server.files |= {f"/{name}": text.encode() for name, text in TABLES.items()}
    for name, real in corpora.PAIRS.items():
        blobs = {file: downloads.blob_hash(TABLES[file].encode()) for file in real.blobs}
        local = dataclasses.replace(real, url=server.url, blobs=blobs)
        monkeypatch.setitem(corpora.PAIRS, name, local)


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    """Prepares `tfds:notes` as another program would have, with no code left to import."""
    import tensorflow_datasets as tfds

    class Notes(tfds.core.GeneratorBasedBuilder, skip_registration=True):
        VERSION = tfds.core.Version("1.0.0")
        pkg_dir_path = tmp_path
        url_infos = None

        def _info(self):
            features = {
                "note": tfds.features.Text(),
                "tone": tfds.features.ClassLabel(names=["curt", "polite"]),
                "stars": tfds.features.Scalar(dtype=np.float32),
            }
            return tfds.core.DatasetInfo(
                builder=self, features=tfds.features.FeaturesDict(features)
            )

        def _split_generators(self, _):
            splits = {
                "train": [("Go away. Now!", 0, 1), ("Please sit.", 1, 5), ("Thank you.", 1, 3)],
                "validation": [("No.", 0, 2), ("If you'd like.", 1, 4)],
                "test": [("Hidden.", -1, 3)],
                "extra": [("Unused.", 0, 1)],
            }
            return {split: self._generate_examples(rows) for split, rows in splits.items()}

        def _generate_examples(self, rows):
            return enumerate(dict(zip(("note", "tone", "stars"), r, strict=True)) for r in rows)

    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "prepared"))
    with corpora.tfds._settings():
        builder = Notes(data_dir=tmp_path / "prepared")
        builder.download_and_prepare(file_format="parquet")
    return builder.data_path


def read_data(*arguments):
    parser = argparse.ArgumentParser()
    data.add_arguments(parser)
    return data.read(parser.parse_args(arguments))


def test_the_hash_is_gits():
    assert downloads.blob_hash(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


@pytest.mark.parametrize("name", corpora.PUBLISHED)
def test_a_published_corpus_is_its_files_and_is_downloaded_once(
    name, server, tmp_path, capsys, monkeypatch
):
    monkeypatch.setitem(sys.modules, "tensorflow_datasets", None)
    (by_hand := tmp_path / "by hand").mkdir()
    for file, text in FILES.items():
        split, label = file.split(".")
        (by_hand / f"{split}.{published.STYLES[int(label)]}.txt").write_text(text, "utf-8")
    corpus = read_corpus([name])
    assert corpus.digest == read_corpus([str(by_hand)]).digest
    assert corpus.sentences("test", "positive") == FILES["test.1"].splitlines()
    assert read_data(f"--data={name}").digest == corpus.digest
    assert read_corpus([f"mood={name}"]).attributes == {"mood": ("negative", "positive")}
    assert sorted(server.asked) == sorted(server.files)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("name", ["shen_yelp", "tfds:notes"])
def test_a_local_path_wins(name, server, tmp_path):
    with pytest.raises(UserError, match="no folder"):
        read_corpus([f"./{name}"])
    (tmp_path / name).mkdir()
    for style in "ab":
        (tmp_path / name / f"train.{style}.txt").write_text(style)
    assert read_corpus([name]).attributes == {"style": ("a", "b")}
    assert read_data(f"--data=x={name}").attributes == {"x": ("a", "b")}
    assert not server.asked


@pytest.mark.parametrize(
    ("body", "missing_bytes", "cause"),
    [(b"<html>Sign in</html>", 0, "dev.1 arrived damaged"), (None, 0, "404"), (b"a", 9, "broken")],
)
def test_a_bad_download_is_one_message_and_a_retry_works(
    body, missing_bytes, cause, server, tmp_path, capsys
):
    good = dict(server.files)
    server.files["/sentiment.dev.1"], server.missing_bytes = body, missing_bytes
    assert main.main(["train", "--out=model", "--data=shen_yelp"]) == 1
    out, messages = capsys.readouterr()
    _, failure = messages.splitlines()
    assert not out and "Cannot download shen_yelp" in failure and cause in failure
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.files, server.missing_bytes = good, 0
    assert read_corpus(["shen_yelp"]).sentences("dev", "positive") == FILES["dev.1"].splitlines()


def test_a_cache_that_cannot_be_written_is_one_message(server, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(UserError, match=r"Cannot keep shen_yelp.*JAXSTYLE_CACHE"):
        read_corpus(["shen_yelp"])
    assert not server.asked


def test_paradetox_is_split_by_digest_and_is_downloaded_once(tables, server):
    corpus = read_data("--pairs=tone=paradetox", "--encoding=utf-16")
    assert set(corpus.attributes["tone"]) == {"toxic", "neutral"}
    assert datasets.from_pairs("paradetox").pairs == corpus.pairs
    assert server.asked == ["/paradetox.tsv"]
    sources = [f"darn, page p{n}x isn't up." for n in range(60)]
    sources.sort(key=lambda text: hashlib.sha1(text.encode()).digest())
    found = [[pair.source for pair in corpus.pairs[split]] for split in ("test", "dev", "train")]
    kept = [source for split in found for source in split]
    assert all(found) and len(kept) < len(sources) and kept == sources[-len(kept) :]


def test_paradetox_loses_loose_spaces_and_idle_rewrites():
    rows = [
        ["it 's ( so )  darn bad !", "It's (so) darn bad!", "keep 'em , 5 %", ""],
        ["it's (so) darn bad!", "keep 'em, 5 %", "It is bad.", ""],
    ]
    found = [pair for split in pairs.split_by_source(rows).values() for pair in split]
    assert found == [("it's (so) darn bad!", new) for new in ("keep 'em, 5 %", "It is bad.")]


def test_imdb_reviews_become_pairs_of_sentences(tables):
    found = read_data("--pairs=imdb_pairs").pairs
    for split, city in ("train", "Paris"), ("dev", "Rome"):
        both = f"The {city} cast was dull.", f"The {city} cast was superb."
        assert found[split] == [(*both, "negative", "positive")]
    assert starter.training_pairs("imdb_pairs") == found["train"]
    sentences = starter.training_sentences("imdb_pairs")
    assert sentences == [*found["train"][0][:2], 'We saw "Zoë" in Paris.']


def test_a_damaged_table_of_pairs_leaves_nothing(tables, server, tmp_path):
    server.files["/dev_paired.tsv"] += b"more"
    with pytest.raises(UserError, match=r"Cannot download imdb_pairs.*arrived damaged"):
        read_data("--pairs=imdb_pairs")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_name_under_the_wrong_flag_is_refused_and_a_local_table_wins(tables, server, tmp_path):
    with pytest.raises(UserError, match="as --pairs=paradetox"):
        read_data("--data=paradetox")
    with pytest.raises(UserError, match="as --data=shen_yelp"):
        read_data("--pairs=shen_yelp")
    (tmp_path / "paradetox").mkdir()
    (tmp_path / "paradetox/train.csv").write_text("a,b\nGo home now,Please go home\n")
    assert read_data("--pairs=paradetox").attributes == {"style": ("a", "b")}
    assert not server.asked


def test_the_starter_reads_a_local_folder_as_it_does_downloads(
    tables, server, tmp_path, monkeypatch
):
    treebank = b"# sent_id = 1\n# text = It rains.\n1\tIt\n\n"
    server.files[f"/{starter.EWT_FILE}"] = treebank
    monkeypatch.setattr(starter, "EWT_URL", server.url)
    monkeypatch.setattr(starter, "EWT_BLOB", downloads.blob_hash(treebank))
    fetched = {name: starter.training_sentences(name) for name in starter.FOLDERS}
    assert fetched["ud_ewt"] == ["It rains."]
    assert fetched["shen_yelp"][0] == "The train z was bad."
    server.asked.clear()
    for name, folder in starter.FOLDERS.items():
        (tmp_path / "cache/corpora" / name).rename(tmp_path / folder)
        assert starter.training_sentences(name, tmp_path) == fetched[name]
    for read, name, cause in [
        (starter.training_pairs, "ud_ewt", "no pairs"),
        (starter.training_sentences, "gum", "no corpus"),
        (starter.training_sentences, "paradetox", "train.csv"),
    ]:
        with pytest.raises(UserError, match=cause):
            read(name, tmp_path / "absent")
    assert not server.asked


def test_a_published_corpus_is_a_tfds_dataset_too():
    import tensorflow_datasets as tfds

    corpora.register()
    assert tfds.builder_cls("li_amazon").name == "li_amazon"
    assert read_corpus(["tfds:shen_yelp"]).digest == read_corpus(["shen_yelp"]).digest


def test_yelp_polarity_is_unpacked_split_and_named_without_tensorflow(server, monkeypatch):
    tables = {
        "train": '"1","Cold soup.\\nI won\'t return."\n"2","Great \\""pie\\""!"\n',
        "test": '"1","Too slow."\n"2","Kind staff. 5 stars."\n',
    }
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        for split, table in tables.items():
            member = tarfile.TarInfo(f"yelp_review_polarity_csv/{split}.csv")
            member.size = len(table)
            tar.addfile(member, io.BytesIO(table.encode()))
    url = "tensorflow_datasets.text.yelp_polarity._DOWNLOAD_URL"
    monkeypatch.setattr(url, f"{server.url}/yelp.tgz")
    server.files["/yelp.tgz"] = archive.getvalue()[:40]
    with pytest.raises(UserError, match="Error while extracting"):
        read_corpus(["tfds:yelp_polarity_reviews"])
    server.files["/yelp.tgz"] = archive.getvalue()
    corpus = read_corpus(["mood=tfds:yelp_polarity_reviews"])
    assert corpus.sentences("train", "negative") == ["cold soup .", "i wo n't return ."]
    assert corpus.sentences("test", "positive") == ["kind staff .", "_num_ stars ."]
    renamed = read_data("--data=tfds:yelp_polarity_reviews", "--labels=bad=1", "--labels=good=2")
    assert renamed.sentences("train", "good") == ["great `` pie '' !"]


def test_a_prepared_dataset_is_read_by_its_own_columns_or_by_named_ones(prepared):
    corpus = read_corpus(["tfds:notes"])
    assert corpus.sentences("train", "curt") == ["go away .", "now !"]
    assert corpus.sentences("dev", "polite") == ["if you 'd like ."]
    assert not corpus.test and corpus.audit.skipped == {"no label": 1}
    stars = ["--label_column=stars", "--labels=low=1,2", "--labels=high=4,5"]
    corpus = read_data("--data=rating=tfds:notes:1.0.0", *stars)
    assert corpus.attributes == {"rating": ("high", "low")}
    assert corpus.sentences("train", "high") == ["please sit ."]


def test_a_dataset_that_cannot_work_is_refused(prepared, server):
    for arguments, cause in [
        (["--data=tfds:notes", "--text_column=body"], "no column 'body'.*'note'"),
        (["--data=tfds:notes", "--text_column=stars"], "does not hold text"),
        (["--data=tfds:notes", "--labels=rude=3"], "are: '', 'curt', 'polite'"),
        (["--data=tfds:no_such_notes"], "no such dataset"),
        (["--data=tfds:somebody:notes"], "is not tfds:NAME"),
    ]:
        with pytest.raises(UserError, match=cause):
            read_data(*arguments)
    shorter = next(prepared.glob("*test.parquet*")).read_bytes()
    for content, cause in (shorter, "1 of its 3 examples"), (b"damaged", "Remove that folder"):
        next(prepared.glob("*train.parquet*")).write_bytes(content)
        with pytest.raises(UserError, match=cause):
            read_corpus(["tfds:notes"])
    assert not server.asked
