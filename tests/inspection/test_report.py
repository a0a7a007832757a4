import base64
import dataclasses
import html.parser
from xml.etree import ElementTree

import numpy as np
import pytest

from jaxstyle import inspection
from jaxstyle.inspection import figures
from jaxstyle.runtime.errors import UserError


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_page_is_self_contained_and_users_text_stays_text(toy_model):
    name = "_<b>$x^$ & 正式"
    model = toy_model.add_style(name, toy_model.examples["past"])
    sentences = [f"the <script> soup &amp; {n}" for n in "ab"]
    model = dataclasses.replace(model, examples={name: sentences}, settings={"<i>": "<u>"})
    page = Page(inspection.html_report(model))
    assert not page.tags & {"b", "i", "u", "script"}
    assert all(text in page.text for text in (name, *sentences, "<i>", "<u>"))
    assert len(page.addresses) == 3
    for address in page.addresses:
        svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
        assert {name, "negative"} <= set(ElementTree.fromstring(svg).itertext())


def test_two_arrows_keep_their_lengths_and_angle():
    vectors = np.random.default_rng(0).normal(size=(2, 30))
    points = figures.in_best_plane(vectors)
    np.testing.assert_allclose(points @ points.T, vectors @ vectors.T)


def test_a_model_without_ns_has_a_page_with_no_pictures(toy_model):
    model = dataclasses.replace(toy_model, methods={"edit": toy_model.methods["edit"]})
    assert "Distances" not in inspection.describe(model)
    page = Page(inspection.html_report(model))
    assert not page.addresses and "negative" in page.text and "--method=ns" in page.text
    with pytest.raises(UserError, match="lacks the ns method"):
        inspection.style_matrices(model)


def test_a_page_with_no_sentences_says_how_to_get_them(toy_model):
    attributes = {"tense": ("past", "present"), "tone": ("unknown to ns", "formal")}
    model = dataclasses.replace(toy_model, examples={}, attributes=attributes)
    page = Page(inspection.html_report(model))
    assert len(page.addresses) == 3 and "unknown to ns" in page.text
    assert page.text.count("holds no sentences of this style") == 2 and "--data" in page.text


def test_the_summary_gives_stored_quality_and_marks_added_styles(toy_model):
    sample = {"to": "past", "source": "it is", "rewrite": "it was"}
    quality = {"ns": {"accuracy": 81.26}, "poor": True, "samples": [sample]}
    model = dataclasses.replace(
        toy_model.add_style("007", toy_model.examples["past"]), quality=quality
    )
    lines = [" ".join(line.split()) for line in inspection.describe(model).splitlines()]
    wanted = {"ns accuracy 81.3", "poor yes", "past it is it was", "007 007 added from examples"}
    assert wanted <= set(lines)


def test_the_summary_leads_with_the_expected_share_and_hides_an_older_accuracy(toy_model):
    def lines(quality):
        described = inspection.describe(dataclasses.replace(toy_model, quality=quality))
        return [" ".join(line.split()) for line in described.splitlines()]

    sample = {"to": "past", "source": "it is", "rewrite": "it is", "status": "failed"}
    figures = {"expected right": 61.2, "failed": 30.0}
    new = lines({**figures, "samples": [sample], "added": {"tone": figures}})
    assert new[1:3] == ["expected right 61%", "failed 30%"]
    assert {"past it is (failed)", "tone expected right 61%"} <= set(new)
    old = lines({"accuracy": 97.2, "judge accuracy": 98.1, "bleu": 60.0})
    assert old[1:4] == ["expected right not measured", "bleu 60.0", ""]
