"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from engine.core.limits import DEFAULTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.stem)
def test_the_examples_run_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_within_the_project_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_every_environment_variable_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    sources = [path for name in ("engine", "dashboard") for path in (ROOT / name).rglob("*.py")]
    used = {
        name
        for path in sources
        for name in re.findall(r'"(WHYBOARD_\w+)"', path.read_text("utf-8"))
    }
    used |= {f"WHYBOARD_MAX_{name.upper()}" for name in DEFAULTS}
    assert [name for name in used if f"`{name}`" not in manual] == []
