"""Writes reports, and reads them back."""

import os
import shutil
import subprocess
from html.parser import HTMLParser

import pandas as pd
import pytest
from mlpsweep.cli import main

BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # Chromium refuses root otherwise.
]


class Page(HTMLParser):
    """A page's elements and its text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [each[attribute] for _, each in self.elements if attribute in each]


class Report:
    def __init__(self, folder):
        self.folder = folder
        self.text = Page((folder / "index.html").read_text()).text
        self.claims = pd.read_csv(folder / "claims.csv")
        self.figures = {path.stem for path in folder.glob("figures/*.png")}

    def in_browser(self):
        """The page as Chromium has understood it."""
        command = [
            shutil.which("chromium") or pytest.fail("no chromium on PATH; run `setup.sh test`"),
            *BROWSER_FLAGS,
            f"--user-data-dir={self.folder.parent / 'profile'}",
            "--dump-dom",
            (self.folder / "index.html").as_uri(),
        ]
        return Page(subprocess.check_output(command, text=True, timeout=120))


@pytest.fixture
def report(tmp_path):
    """Reports on files in the test's folder."""

    def write(*names):
        assert main([*(str(tmp_path / name) for name in names), "-o", str(tmp_path / "out")]) == 0
        return Report(tmp_path / "out")

    return write
