import json
import os
import re
import shutil
import subprocess

import pytest

from jaxstyle.evaluation import evaluate, report

MARKUP = "</script><b id=injected>/*DATA*/"


@pytest.fixture(scope="module")
def evaluation(toy_corpus, judges, system):
    systems = {MARKUP: system(), "blank": system(lambda source, perfect: "")}
    return evaluate(toy_corpus, systems, limit=5, resamples=20, judges=judges)


def embedded(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_page_holds_edits_and_failures_and_needs_no_other_file(evaluation):
    page = report.html_report(evaluation)
    data = embedded(page)
    rewrites = dict(zip(data["ranking"], data["rewrites"], strict=True))
    for source, rewrite in zip(data["sources"], rewrites[MARKUP], strict=True):
        ((start, stop, _, _),) = rewrite["edits"]
        old, new = source["text"].split(), rewrite["text"].split()
        assert stop == start + 1 and old[start] != new[start]
    assert all("empty" in rewrite["failures"] for rewrite in rewrites["blank"])
    assert all("unchanged" in rewrite["failures"] for rewrite in rewrites["(copy)"])
    assert "<b id" not in page and not re.search(r"https?:|src=|href=", page)


def test_a_long_evaluation_is_sampled(evaluation, monkeypatch):
    monkeypatch.setattr(report, "MAX_SENTENCES", 5)
    data = embedded(report.html_report(evaluation))
    assert [source["line"] for source in data["sources"]] == [1, 3, 5] * 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_draws_it_and_shows_names_as_text(evaluation, tmp_path):
    (tmp_path / "report.html").write_text(report.html_report(evaluation), "utf-8")
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "dump-dom"]
    flags += ["disable-component-update", "disable-sync", f"user-data-dir={tmp_path / 'profile'}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags), (tmp_path / "report.html").as_uri()]
    drawn = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert drawn.count("<circle") == 4 and drawn.count("<ins>") == drawn.count("<del>") == 10
    assert "<th>&lt;/script&gt;&lt;b id=injected&gt;" in drawn
