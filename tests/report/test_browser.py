"""What a reader can do, in Chromium. The `show` fixture also fails each test on a console error or a request."""

from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace
from xml.etree import ElementTree

import polars as pl

from groundswell.report import Bars, Figure, Matrix, Scatter, Section, Table, Texts, Timeline
from groundswell.result import Result

HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'{{7*7}}\u2028\x01"
COLUMNS, LINES, BARS, MATRIX, SCATTER, TABLE = range(6)


def block(tab, place):
    return tab.locator(".block").nth(place)


def opened(tab):
    """The panel's heading and the last word of each text. Closes the panel."""
    heading, texts = tab.text_content("dialog[open] h2"), tab.locator("dialog .text").all_text_contents()
    tab.keyboard.press("Escape")
    return heading, [text.split()[-1] for text in texts]


def click_at(tab, part):
    """Click where a part of a chart is drawn, whatever lies on top of it."""
    x, y = part.evaluate(
        """part => { part.scrollIntoView({block: "center"});
        const box = part.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2]; }"""
    )
    tab.mouse.click(x, y)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_a_click_on_any_kind_of_mark_opens_the_texts_behind_it(show, sample):
    tab = show(sample())
    click_at(tab, block(tab, COLUMNS).locator("path[fill='#0072b2']").last)
    assert opened(tab) == ("Acme · 1 Mar 2024", ["again"])
    click_at(tab, block(tab, LINES).locator("text", has_text="3 Mar"))
    assert opened(tab) == ("Acme · 3 Mar 2024", ["news", "down"])
    click_at(tab, block(tab, BARS).locator("text", has_text="Globex"))
    assert tab.text_content("dialog mark.sought") == "lost"
    assert opened(tab) == ("Globex", ["order"])
    click_at(tab, block(tab, MATRIX).get_by_text("9", exact=True))
    assert opened(tab) == ("Acme → Émile", ["down"])
    click_at(tab, block(tab, SCATTER).locator("text", has_text="Globex"))
    assert opened(tab) == ("Globex", ["order"])
    click_at(tab, block(tab, TABLE).locator("td").nth(1))
    assert opened(tab) == ("Acme", ["down", "again"])
    click_at(tab, tab.locator("button.figure"))
    assert opened(tab) == ("Acme: 4", ["down", "again", "order", "news"])


def test_the_keyboard_alone_picks_a_series_and_opens_a_bar(show, sample):
    tab = show(sample())
    press(tab, "Tab", "Tab", "Tab", "ArrowUp")
    assert "good: 1" in tab.text_content(".tip")
    press(tab, "ArrowRight", "ArrowRight", "Enter")
    assert opened(tab) == ("Acme · 3 Mar 2024", ["news", "down"])
    press(tab, "Shift+Tab", "ArrowDown", "Tab", "Enter")
    assert opened(tab) == ("Globex · 2 Mar 2024", ["order"])


def test_highlights_follow_characters_and_a_capped_list_says_so(show, sample):
    page = sample()
    texts = Texts(pl.concat([page.texts.frame] * 300), spans=page.texts.spans)
    tab = show(replace(page, texts=texts, figures=[Figure("Posts", 1200, pl.Series(range(1200)))]))
    tab.click("button.figure")
    assert tab.text_content("dialog .count") == "50 of 1,200 posts shown"
    marks = tab.eval_on_selector_all("dialog .text mark", "marks => marks.map(mark => [mark.textContent, mark.title])")
    assert marks == [["Initech", "Acme, wide"], [" and", "wide"]]


def test_a_table_sorts_searches_and_grows(show, sample):
    table = block(show(sample()), TABLE)
    names = table.locator("td:first-child").all_text_contents
    assert table.locator("[role=status]").text_content() == "12 of 30 rows shown"
    table.get_by_text("Show more").click()
    table.locator("th button").nth(1).click()
    assert names()[:2] + names()[-2:] == ["Firm 27", "Firm 26", "Acme", "Émile"]
    table.locator("th button").nth(1).click()
    assert names()[:2] + names()[-1:] == ["Acme", "Firm 0", "Émile"]
    table.locator("input").fill("EMILE")
    assert names() == ["Émile"]


def test_a_long_picker_is_searched(show, sample):
    picks = [*(f"deep parsing {number}" for number in range(30)), "parsing"]
    bars = Bars("Phrases", pl.DataFrame({"pick": picks, "label": picks, "value": 1}))
    tab = show(replace(sample(), sections=[Section("All", [bars])]))
    tab.fill("input", "Parsing")
    assert tab.locator("svg text").first.text_content() == "parsing"


def test_hostile_text_stays_text_and_only_web_links_are_links(show, sample):
    tab = show(sample(HOSTILE))
    tab.click("button.figure")
    assert tab.text_content("h1") == tab.text_content("dialog h3") == tab.text_content("td") == HOSTILE
    assert tab.text_content("dialog .text") == f"😀😀 Initech and {HOSTILE} are down"
    assert (tab.locator("img").count(), tab.locator("script").count(), tab.locator("svg").count()) == (0, 2, 5)
    links = tab.eval_on_selector_all("a", "links => links.map(link => link.href)")
    assert links == ["https://example.org/2", "https://example.org/1"]


def test_a_chart_saves_as_svg_and_png_with_its_notice(show, sample):
    tab = show(replace(sample(HOSTILE), notice="Invented data."))
    saved = {}
    for kind in ("SVG", "PNG"):
        with tab.expect_download() as download:
            block(tab, BARS).get_by_text(f"Save {kind}").click()
        saved[download.value.suggested_filename] = download.value.path().read_bytes()
    drawing = ElementTree.fromstring(saved["ranked.svg"])
    assert {"Ranked", "Invented data.", "Globex"} <= set(drawing.itertext())
    assert saved["ranked.png"].startswith(b"\x89PNG")
    assert int.from_bytes(saved["ranked.png"][16:20]) == 2 * int(drawing.get("width"))


def test_the_page_fits_a_phone_and_prints_without_controls(show, sample):
    tab = show(sample("Averylongname" * 12), width=360)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.locator("table").bounding_box()["width"] < 360
    tab.emulate_media(media="print")
    assert (tab.locator("svg:visible").count(), tab.locator(".action:visible").count()) == (5, 0)


def test_the_footer_folds_away_all_but_what_was_read_and_the_model(show, sample):
    page = sample()
    tab = show(replace(page, run=page.run | {"options": {"keywords": ["ddos"]}}))
    assert tab.locator("dt:visible").all_text_contents() == ["Read", "Skipped", "Model"]
    tab.press("summary", "Enter")
    assert tab.locator("dd:visible").last.text_content() == "keywords: ddos"


def test_bars_share_their_decimals_and_huddled_points_get_the_whole_chart(show, sample):
    data = pl.DataFrame({"label": ["a", "b"], "x": [0.80, 0.90], "value": [0.813, 0.9]})
    blocks = [Bars("Bars", data, percent=True), Scatter("Points", data, percent=True)]
    tab = show(replace(sample(), sections=[Section("All", blocks)]))
    assert {"81.3%", "90.0%"} <= set(block(tab, 0).locator("text").all_text_contents())
    assert "0%" not in block(tab, 1).locator("text").all_text_contents()


def test_thin_data_draws_without_a_fault(show, sample):
    one = pl.DataFrame({"period": datetime(2024, 1, 1, 5), "label": "a", "row": "a", "column": "a", "x": 0, "value": 0})
    frames = [one, one.clear(), one.with_columns(value=None), one.with_columns(label=None, x=None, low=float("nan"))]
    blocks = [kind("Thin", frame) for frame in frames for kind in (Timeline, Bars, Matrix, Scatter, Table)]
    blocks += [Timeline("Thin", frame, style="lines") for frame in frames]
    tab = show(replace(sample(), sections=[Section("All", blocks)], texts=None, figures=[]))
    assert tab.locator("svg").count() == 15
    assert "NaN" not in tab.inner_html("main")


def test_the_report_works_inside_a_notebook_frame(show, sample):
    tab = show(sample())
    tab.goto("about:blank")
    tab.set_content(Result._repr_html_(SimpleNamespace(page=sample)))
    frame = tab.frame_locator("iframe")
    frame.locator("button.figure").click()
    assert frame.locator("dialog .count").text_content() == "4 posts"
