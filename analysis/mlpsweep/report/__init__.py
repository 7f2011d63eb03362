"""The report: one page, its figures as files, and claims.csv."""

from pathlib import Path

import jinja2

from ..claims import write_claims
from ..results import Sweep
from ..wording import count, interval, number
from . import problems, provenance, scaling, shibata, tuned, wang
from .drawing import save_figure

# In the page's order. Each takes the sweep and yields the sections that the files support, if any.
SECTIONS = (
    tuned.sections,
    shibata.sections,
    wang.sections,
    problems.sections,
    scaling.sections,
    provenance.sections,
)


def write_report(sweep: Sweep, directory: Path) -> Path:
    """Writes the report into a directory, and returns the page's path."""
    directory.mkdir(parents=True, exist_ok=True)
    sections = [section for build in SECTIONS for section in build(sweep)]
    images = {
        figure.name: save_figure(figure, directory / "figures")
        for section in sections
        for figure in section.figures
    }
    write_claims((claim for each in sections for claim in each.claims), directory / "claims.csv")

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(count=count, interval=interval, number=number)
    html = templates.get_template("index.html").render(
        sweep=sweep, sections=sections, images=images
    )
    page = directory / "index.html"
    page.write_text(html, encoding="utf-8", errors="replace")
    return page
