"""The report in Chromium. With JAXSTYLE_TEST_BROWSER set, having no browser is a failure."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from jaxstyle.evaluation import report, tables
from tests.evaluation import made_up

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
MARKUP = (
    """ "'><b id=injected></script><script>document.title='ran'</script><!-- <script>"""
    " <img src=missing.png onerror=alert(1)> /*DATA*/ {{ 7 * 7 }} {0} %s &amp; 😀"
)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        (pytest.fail if os.environ.get("JAXSTYLE_TEST_BROWSER") else pytest.skip)("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Any error, dialog or request for another file then fails the test."""
    file, pages, trouble, requests = tmp_path / "report.html", [], [], []

    def opened(evaluation, scripts=True):
        file.write_text(report.html_report(evaluation), "utf-8")
        page = browser.new_page(java_script_enabled=scripts, offline=True)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == [] and set(requests) == {file.as_uri()}


def texts(root, selector):
    """What a reader sees of each match."""
    return [
        " ".join(each.split()) for each in root.locator(f"{selector}:visible").all_inner_texts()
    ]


def systems(page):
    return texts(page, ".scores tbody th")


def test_without_scripts_it_shows_the_notes_and_every_score(show):
    evaluation = made_up.evaluation()
    page = show(evaluation, scripts=False)
    assert texts(page, "#notes li") == tables.notes(evaluation.summary)
    assert texts(page, "caption") == ["all directions", str(made_up.UP), str(made_up.DOWN)]
    assert systems(page) == ["careful", "hasty", "(copy)"] * 3
    overall, up = (page.locator(".scores").nth(n) for n in range(2))
    row = dict(
        zip(texts(overall, "thead th + th"), texts(overall, "tr:first-child td"), strict=True)
    )
    careful = evaluation.summary["systems"]["careful"]
    low, high = careful["intervals"]["joint"]
    assert len(row) == len(careful["scores"]) and row["Acc"] == "96.2"
    assert row["Joint"] == f"{careful['scores']['joint']:.1f} {low:.1f}–{high:.1f}"
    assert texts(up, "tr:nth-child(2) td")[0].startswith("85.7 ")
    assert texts(page, ":is(select, input, button, svg)") == []


def test_without_scripts_it_lists_the_rewrites_likeliest_to_be_wrong(show):
    page = show(made_up.evaluation(), scripts=False)
    careful, hasty, copy = page.locator("#suspects details").all()
    assert texts(careful, "summary") == ["careful 80 sentences, 1 unchanged, 1 empty"]
    assert texts(careful, "tbody tr:first-child td") == [
        "4",
        "the soup 3 was good . positive to negative",
        "the car 3 was bad .",
        "8",
        "content 10 style 90 · fluency 90",
    ]
    assert texts(careful, "td b")[:3] == ["content", "style", "fluency"]
    assert texts(careful, "del")[:3] == ["soup", "good", "bad"]
    assert texts(careful, "ins")[:3] == ["car", "bad", "awful"]
    assert texts(hasty, "td b") == ["content"] * report.MAX_SUSPECTS
    copy.locator("summary").click()
    assert texts(copy, "p") == ["It has no changed rewrite."]


def test_scores_sort_and_follow_the_direction(show):
    page = show(made_up.evaluation())
    assert systems(page) == ["careful", "hasty", "(copy)"]
    page.select_option("#direction", str(made_up.UP))
    assert systems(page) == ["hasty", "careful", "(copy)"]
    for expected in (["(copy)", "careful", "hasty"], ["hasty", "careful", "(copy)"]):
        page.get_by_role("button", name="BLEU", exact=True).click()
        assert systems(page) == expected
    assert texts(page, "[aria-sort]") == texts(page, "[aria-sort=ascending]") == ["BLEU"]


def test_one_direction_has_one_table_and_no_choice(show):
    page = show(made_up.evaluation(directions=[made_up.DOWN]))
    assert texts(page, "caption") == [str(made_up.DOWN)] and page.locator(".scores").count() == 1
    assert texts(page, "#direction") == [] and texts(page, "#count") == ["Showing 40 of 40."]


def test_sentences_are_filtered(show):
    page = show(made_up.evaluation())
    assert texts(page, "#count") == ["Showing 50 of 80."]
    page.click("#more")
    assert len(texts(page, "#sentences tbody tr")) == 80 and texts(page, "#more") == []
    page.select_option("#failure", "any failure")
    assert texts(page, "#sentences td:first-child") == ["2", "6", "8", "4", "10"]
    page.select_option("#direction", str(made_up.DOWN))
    assert texts(page, "#sentences td:first-child") == ["4", "10"]
    page.fill("#search", "The Car 3")
    assert texts(page, "#sentences ins") == ["car", "bad"]
    assert texts(page, "#sentences .failure") == ["likely wrong", "content changed"]
    page.select_option("#beside", label="hasty")
    assert texts(page, "#sentences td div")[1:] == ["the car 3 was bad .", "so bad !"]


def test_a_point_or_a_name_chooses_its_system(show):
    page = show(made_up.evaluation())
    careful, hasty, copy = page.locator("#plot circle").all()
    assert hasty.bounding_box()["y"] < careful.bounding_box()["y"] < copy.bounding_box()["y"]
    hasty.click()
    assert texts(page, "#sentences th")[2:] == texts(page, ".scores .chosen th") == ["hasty"]
    page.get_by_role("button", name="(copy)").click()
    assert texts(page, "#sentences th")[2:] == ["(copy)"]


@pytest.mark.parametrize("scripts", [False, True])
def test_users_text_stays_text(show, scripts):
    page = show(made_up.evaluation(extra=MARKUP), scripts)
    assert page.title() == "Style transfer evaluation"
    assert page.locator("#injected, img").count() == 0 and page.locator("script").count() == 2
    assert systems(page)[0] == texts(page, "#suspects summary b")[0] == f"careful{MARKUP}"
    assert texts(page, "#suspects td div")[1] == f"the car 3 was bad .{MARKUP}"
    assert page.locator(".scores td").first.get_attribute("title").endswith(f"hasty{MARKUP}")
    if scripts:
        direction = f"positive{MARKUP} to negative{MARKUP}"
        page.select_option("#direction", direction)
        assert texts(page, "caption") == [direction]
        assert texts(page, "#sentences td div")[1] == f"the soup 0 was bad .{MARKUP}"


@pytest.mark.parametrize(("without", "points"), [(made_up.JOINT, 3), (made_up.JUDGED, 0)])
def test_with_no_joint_score_it_ranks_nothing(show, without, points):
    page = show(made_up.evaluation(without))
    assert systems(page) == ["hasty", "careful", "(copy)"] and texts(page, "[aria-sort]") == []
    assert "not ranked" in page.inner_text("#order")
    assert "No rewrites are listed" in page.inner_text("#suspects")
    assert texts(page, "#suspects details") == []
    assert page.locator("#plot circle").count() == points
    assert ("wrong style" in page.text_content("#failure")) == bool(points)
    page.get_by_role("button", name="BLEU", exact=True).click()
    assert systems(page) == ["(copy)", "careful", "hasty"]
