"""The parts of the page. All their text is plain: the template escapes it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..claims import VERDICTS, Claim, Statement
from ..wording import count, listing


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[..., Any]  # Called with `ax`.


@dataclass(frozen=True)
class Figure:
    name: str  # Of its files, so never users' text.
    title: str
    caption: str
    panels: Sequence[Panel]
    columns: int = 3
    panel_inches: tuple[float, float] = (3.6, 2.9)
    share_y: bool = False
    share_legend: bool = True


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str = ""
    answer: str = ""  # Goes to the top of the page,
    remarks: Sequence[str] = ()  # and these below it.
    warnings: Sequence[str] = ()  # Go above all answers.
    command: str = ""  # To paste into a shell.
    claims: Sequence[Claim] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    listings: dict[str, str] = field(default_factory=dict)  # Folded, preformatted text by title.

    @property
    def claims_by_statement(self) -> dict[Statement, list[Claim]]:
        return by_statement(self.claims)


def by_statement(claims: Sequence[Claim]) -> dict[Statement, list[Claim]]:
    grouped: dict[Statement, list[Claim]] = {}
    for claim in claims:
        grouped.setdefault(claim.statement, []).append(claim)
    return grouped


def tally(claims: Sequence[Claim]) -> str:
    verdicts = Counter(claim.verdict for claim in claims)
    words = dict(zip(VERDICTS, ("in favour", "against", "undecided"), strict=True))
    found = listing(f"{verdicts[each]} {words[each]}" for each in VERDICTS if verdicts[each])
    return f"{count(len(claims), 'test')}: {found}"
