"""Remake the README's picture: the findings and timeline of the demo's events report, and the posts behind them."""

import shutil
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from groundswell.demo import run_demo

PICTURE = Path(__file__).parent.parent / "docs" / "report.png"
WIDE, NARROW, HEIGHT, GAP = 640, 380, 580, 16


def screens(report: Path) -> list[Image.Image]:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-lcd-text"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = browser.new_page(offline=True, viewport={"width": WIDE, "height": HEIGHT})
        tab.goto(report.as_uri())
        shots = [tab.screenshot()]
        tab.locator("#section-1").evaluate("section => scrollTo(0, section.offsetTop - 16)")
        shots.append(tab.screenshot())
        tab.set_viewport_size({"width": NARROW, "height": HEIGHT})
        tab.locator("td button").first.click()
        shots.append(tab.screenshot())
    return [ImageOps.expand(Image.open(BytesIO(shot)).convert("RGB"), 1, "#b9c3cc") for shot in shots]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        run_demo(Path(folder))
        shots = screens(Path(folder, "events", "report.html"))
    *lefts, width = accumulate((shot.width + GAP for shot in shots), initial=0)
    picture = Image.new("RGB", (width - GAP, shots[0].height), "white")
    for shot, left in zip(shots, lefts, strict=True):
        picture.paste(shot, (left, 0))
    picture.quantize(96, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
