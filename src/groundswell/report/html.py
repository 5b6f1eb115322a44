"""Put a page together as one HTML file."""

from importlib.resources import files

from jinja2 import Environment

from groundswell.report.page import Page


def render(page: Page) -> str:
    """The page as HTML that needs no other file and no network."""
    template = files("groundswell.report").joinpath("assets/page.html").read_text(encoding="utf-8")
    return Environment(autoescape=True).from_string(template).render(page=page)
