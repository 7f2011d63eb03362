"""Claims, the one rule that judges them, and claims.csv."""

import csv
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .stats import Estimate
from .wording import number

# The first paper's grids double, so it can tell a level to a factor of 2, and an exponent to a
# factor of 2 over its 64-fold range of widths.
LEVEL_MARGIN = 2.0
EXPONENT_MARGIN = 1 / 6

VERDICTS = ("holds", "fails", "undecided")


@dataclass(frozen=True)
class Range:
    """The values that agree with a claim. A range with one end excludes that end."""

    low: float = -math.inf
    high: float = math.inf

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"above {number(self.low)}"
        if math.isinf(self.low):
            return f"below {number(self.high)}"
        return f"{number(self.low, 2)} to {number(self.high, 2)}"

    def judge(self, estimate: Estimate) -> str:
        """Holds if the whole interval is inside, fails if all of it is outside."""
        low, high = self.low, self.high
        if math.isinf(high):
            low = math.nextafter(low, math.inf)
        elif math.isinf(low):
            high = math.nextafter(high, -math.inf)
        # On a doubling grid an end can lie exactly on a bound, where rounding must not decide.
        least, most = (float(f"{end:.12g}") for end in (estimate.low, estimate.high))
        if low <= least and most <= high:
            return "holds"
        return "fails" if most < low or high < least else "undecided"


def near_level(level: float) -> Range:
    return Range(level / LEVEL_MARGIN, level * LEVEL_MARGIN)


def near_exponent(exponent: float) -> Range:
    return Range(exponent - EXPONENT_MARGIN, exponent + EXPONENT_MARGIN)


@dataclass(frozen=True)
class Statement:
    """What is claimed, and the measure that tests it."""

    source: str
    key: str
    text: str
    measure: str


@dataclass(frozen=True)
class Claim:
    """A statement tested on one case."""

    statement: Statement
    case: str
    estimate: Estimate
    accepted: Range
    note: str = ""

    @property
    def verdict(self) -> str:
        return self.accepted.judge(self.estimate)


def write_claims(claims: Iterable[Claim], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["source", "claim", "statement", "measure", "case", "estimate", "low", "high",
             "accepted_low", "accepted_high", "verdict", "note"]
        )  # fmt: skip
        for claim in claims:
            said, found, accepted = claim.statement, claim.estimate, claim.accepted
            texts = said.source, said.key, said.text, said.measure, claim.case
            numbers = found.value, found.low, found.high, accepted.low, accepted.high
            cells = [f"{value:.6g}" if math.isfinite(value) else "" for value in numbers]
            writer.writerow([*map(_as_text, texts), *cells, claim.verdict, _as_text(claim.note)])


def _as_text(cell: str) -> str:
    """The cell, marked so that no spreadsheet takes it for a formula."""
    # Where the decimal mark is a comma, spreadsheets start a new cell at each semicolon.
    return re.sub(r'(^|[;\t\r\n])(?=[\s"]*[-=+@])', r"\1'", cell)
