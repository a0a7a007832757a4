import re

from experiments import binary, pages


def test_filling_an_empty_block_leaves_the_rest_of_the_page(tmp_path):
    page = tmp_path / "page.md"
    rest = "<!-- end -->\nprose\n<!-- b -->\nold\n<!-- end -->\n"
    page.write_text(f"<!-- a -->\n{rest}")
    binary.fill(page, "a", r"new \1")
    assert page.read_text() == f"<!-- a -->\nnew \\1\n{rest}"


def test_the_docs_show_what_the_result_files_hold():
    block = re.compile(r"<!-- ([\w ]+) -->\n(.*?)\n?<!-- end -->", re.DOTALL)
    shown = {
        (page, name): table
        for page in (pages.ROOT / "README.md", *pages.ROOT.glob("docs/**/*.md"))
        for name, table in block.findall(page.read_text("utf-8"))
    }
    assert shown == pages.tables()
