"""The code that the manual shows."""

import re

from support.program import ROOT

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]


def all_blocks(page):
    """A page's fenced blocks in order, as (language, code)."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [code for kind, code in all_blocks(page) if kind == language]
