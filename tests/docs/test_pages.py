"""The manual agrees with the code, and leads to all of itself."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from scripts import reference
from tests.docs.pages import PAGES, ROOT, inline, page_id, tokens


def links(page):
    """The file and the heading of each link and picture within the project."""
    addresses = [it.attrs["href"] for it in inline(page, "link_open")] + [
        it.attrs["src"] for it in inline(page, "image")
    ]
    local = [address for address in map(urlsplit, addresses) if not address.scheme]
    return [((page.parent / unquote(it.path)).resolve() if it.path else page, it.fragment) for it in local]


def anchors(page):
    headings = [text.content for opening, text in pairwise(tokens(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_references_are_what_the_code_says():
    for path, text in reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make reference`."


def test_each_option_is_in_its_commands_section_or_among_the_reading_options():
    _, *sections = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8").split("\n## ")
    under = dict(section.split("\n", 1) for section in sections)
    for name, described in reference.commands():
        if "Commands" not in described.lists:
            shown = under[name] + under["Reading options"] * ("(#reading-options)" in under[name])
            options = {row[0].split()[0].rstrip(",") for rows in described.lists.values() for row in rows}
            assert options - {"-h"} <= set(re.findall(r"`([^\s,`]+)", shown)), name


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    for target, heading in links(page):
        assert target.exists()
        assert not heading or heading in anchors(target)


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        targets = {file for target, _ in links(page) for file in (target, *target.glob("*"))}
        reached += (targets & set(PAGES)) - set(reached)
    assert set(PAGES) - set(reached) == set()


def test_every_shipped_model_has_a_card_in_the_index():
    cards = {model.parent / "CARD.md" for model in ROOT.glob("src/groundswell/weights/*/model.json")}
    assert cards == {target for target, _ in links(ROOT / "docs" / "models.md") if target.name == "CARD.md"}


def test_the_guides_name_only_options_that_exist():
    known = set(re.findall(r"--[\w-]+", (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")))
    guides = [page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if page.name != "architecture.md"]
    for page in guides:
        spans = [
            span.content for span in inline(page, "code_inline") if span.content.startswith(("--", "groundswell "))
        ]
        assert set(re.findall(r"--[\w-]+", " ".join(spans))) <= known, page.name
