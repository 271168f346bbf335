"""The manual's links lead somewhere, and some test runs each of its examples."""

import ast
import re

import pytest

from tests.support.manual import PAGES, ROOT, blocks_of, example, examples

# docs/testing.md says why these are left out.
NOT_RUN = [
    ("README.md", "./run test"),
    ("docs/testing.md", "./run test quick"),
    ("docs/performance.md", "./run bench"),
    ("docs/runtimes.md", "test_real_node.py"),
    ("docs/runtimes.md", "test_tensorflow_files.py"),
    ("docs/kserve.md", "test_real_node.py"),
    ("docs/install.md", "pip install"),
    ("docs/install.md", "docker compose up"),
    ("docs/install.md", "docker build"),
    ("docs/backup.md", "docker compose"),
]


def used_by_tests():
    readers = {"example": lambda *given: [example(*given)], "examples": examples}
    sources = [file.read_text() for file in (ROOT / "tests").rglob("*.py")]
    for source in (each for each in sources if "tests.support.manual" in each or "def run_shell" in each):
        for node in ast.walk(ast.parse(source)):
            reader = isinstance(node, ast.Call) and readers.get(getattr(node.func, "id", None))
            if reader and all(isinstance(each, ast.Constant) for each in node.args):
                yield from reader(*(each.value for each in node.args))


def test_a_test_takes_each_example():
    covered = {*used_by_tests(), *(example(*each) for each in NOT_RUN)}
    assert [(page, text) for page in PAGES for _, text in blocks_of(page) if text not in covered] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_page_and_a_heading(page):
    file = ROOT / page
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", file.read_text()):
        linked = file.parent / target if target else file
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES[1:] if f"({page})" not in readme] == []
