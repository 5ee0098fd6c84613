"""Years of other calendars, as Gregorian ones."""

import math
import re
from dataclasses import dataclass

from bitextlake.base.resources import conf

_LAST_SHORT_YEAR = 2040


@dataclass(frozen=True)
class Calendar:
    """`conf/numbers.yaml` explains the fields."""

    years: range
    start: float
    rate: float
    is_short: bool
    months: tuple[str, ...]
    before: str

    def gregorian(self, year: int) -> set[int]:
        """The years that it overlaps. A round year may also name a decade, and gives the nearest Gregorian one."""
        if self.is_short and 10 <= year < 100:
            last = int(_LAST_SHORT_YEAR - self.start)
            year = last - (last - year) % 100
        if year not in self.years:
            return set()
        begins = year * self.rate + self.start
        years = {math.floor(begins), math.ceil(begins + self.rate) - 1}
        return years if year % 10 else years | {int(round(begins, -1))}

    def has_date(self, text: str) -> bool:
        """Whether one of its months stands beside a number."""
        month = f"(?:{'|'.join(self.months)})"
        return bool(re.search(rf"\d (?:من )?{month}(?:ماه)?(?!\w)|(?<!\w){month} \d", text))


def calendars_of(code: str) -> list[Calendar]:
    return [
        Calendar(
            range(*map(int, entry["years"].split())),
            float(entry["start"]),
            float(entry.get("rate", 1)),
            "short" in entry,
            tuple(entry.get("months", ())),
            entry.get("before", ""),
        )
        for entry in conf("numbers")["calendars"].values()
        if code in entry["languages"].split()
    ]
