"""Put a page together as one HTML file."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from string import Template

from groundswell.report.footer import MAIN_FACTS, footer
from groundswell.report.page import Page, Section
from groundswell.report.payload import pack
from groundswell.report.script import asset, script

MOST_FINDINGS = 5


def render(page: Page) -> str:
    """The page as HTML that needs no other file and no network. The same page always gives the same text."""
    payload, style = pack(page), asset("page.css")
    # Even if a text did become markup, the browser would run only our script and fetch nothing.
    policy = (
        f"default-src 'none'; script-src 'sha256-{_digest(script())}'; style-src 'sha256-{_digest(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    facts, sections = footer(page.run, page.texts.noun), list(enumerate(page.sections, 1))
    listed = [(name in MAIN_FACTS, _text("dt", name) + f"<dd>{escape(_cut(line, 1500))}</dd>") for name, line in facts]
    subtitle = " · ".join(filter(None, [payload.dates, page.subtitle]))
    buttons = (_text("button", it.title, f'type="button" data-section="section-{number}"') for number, it in sections)
    return Template(asset("page.html")).substitute(
        title=escape(_cut(page.title, 300)),
        noun=escape(page.texts.noun),
        notice=_text("p", page.run.get("notice"), 'class="notice" role="note"'),
        subtitle=_text("p", _cut(subtitle, 600), 'class="subtitle"'),
        findings="".join(_text("li", _cut(finding, 2000)) for finding in page.findings[:MOST_FINDINGS]),
        caveat=_text("p", page.caveat, 'class="remark"'),
        left_out=_text("p", _cut(" ".join([*page.left_out, *payload.left_out]), 4000), 'class="remark" id="left-out"'),
        buttons="".join(buttons) if len(sections) > 2 else "",
        sections="".join(_section(number, section) for number, section in sections),
        main_facts="".join(fact for is_main, fact in listed if is_main),
        other_facts="".join(fact for is_main, fact in listed if not is_main),
        policy=policy,
        data=payload.encoded,
        fingerprint=_digest(payload.encoded),
        script=script(),
        style=style,
    )


def _section(number: int, section: Section) -> str:
    """The script fills each block's article."""
    blocks = (f"<h3>{escape(it.title)}</h3>" + _text("p", it.caption, 'class="caption"') for it in section.blocks)
    articles = "".join(f'<article class="block" tabindex="-1">{block}</article>\n' for block in blocks)
    opening = _text("h2", section.title) + _text("p", section.intro, 'class="intro"')
    return f'<section id="section-{number}" tabindex="-1">{opening}{articles}</section>\n'


def _text(tag: str, text: str | None, attributes: str = "") -> str:
    """An element that holds a text, escaped, or nothing if there is no text."""
    return f"<{f'{tag} {attributes}'.strip()}>{escape(text)}</{tag}>\n" if text else ""


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3].rsplit(" ", 1)[0] + "..."


def _digest(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
