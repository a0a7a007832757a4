import pytest

from jaxstyle.cli import outputs


def test_the_styles_are_listed_with_their_sizes(command, toy_model_folder, toy_corpus):
    status, output, _ = command("inspect", f"--model={toy_model_folder}")
    size = len(toy_corpus.sentences("train", "past"))
    assert status == 0
    assert ["tense", "past", f"{size:,}"] in [line.split() for line in output.splitlines()]


def test_the_report_takes_its_sentences_from_the_data(
    command, toy_model_folder, toy_folders, toy_corpus, tmp_path
):
    report = tmp_path / "new" / "styles.html"
    flags = f"--model={toy_model_folder}", f"--report={report}", f"--data={toy_folders['tense']}"
    assert command("inspect", *flags)[0] == 0
    size = len(toy_corpus.sentences("train", "past"))
    assert f"past <small>of {size:,} sentences" in report.read_text("utf-8")
    outputs.check((report, outputs.MODEL_PAGE))
    report.write_text("<p>Mine.</p>")
    assert "not overwritten" in command("inspect", *flags)[2]
    assert report.read_text() == "<p>Mine.</p>"


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--data=corpus", "needs --report"),
        ("--report=bundle.json", "ending in .html"),
        ("--model=nowhere", "no model in nowhere"),
    ],
)
def test_a_mistake_gets_one_message(command, flag, message):
    status, output, errors = command("inspect", flag)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
