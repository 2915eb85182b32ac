"""Dates and times as layers hold them, to ISO 8601. What could mean two days is refused."""

from __future__ import annotations

import re
from datetime import date, datetime, time
from enum import Enum

MONTHS = ("january february march april may june july august september october november "
          "december").split()
CLOCK = re.compile(
    r"(\d\d?)(?:[:.](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)?")
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
# A number or a month's name, which may stand against a number, as in 05OCT2014.
PART = r"(\d+(?!\d)|[a-z]{3,}(?![a-z]))(?:st|nd|rd|th)?[-/., ]*"
DATE_THEN_CLOCK = re.compile(rf"{WEEKDAY}{PART}{PART}(\d+)(?:[t,: ]+(.+))?")
PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[t ]?(\d{4}|\d{6}))?")


class Order(Enum):
    FROM_THE_VALUES = "Tell from the values"
    DAY_FIRST = "Day, month, year"
    MONTH_FIRST = "Month, day, year"
    YEAR_FIRST = "Year, month, day"


class DateError(ValueError):
    def __init__(self, position: int, problem: str):
        super().__init__(problem)
        self.position = position


def read_clock(text: str) -> time:
    """22:30, 10:30 PM, or 2230. A time zone is ignored: the clock is taken as it was written."""
    if text.isdigit():
        digits = text.zfill(4 if len(text) <= 4 else 6)
        return time(int(digits[:2]), int(digits[2:4]), int(digits[4:] or 0))
    match = CLOCK.fullmatch(text.lower())
    if not match or (match[4] and int(match[1]) > 12):
        raise ValueError(text)
    hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
    return time(hour, int(match[2] or 0), int(match[3] or 0))


def month_number(word: str) -> int:
    if word.isdigit():
        return int(word)
    (number,) = (i for i, month in enumerate(MONTHS, 1) if month.startswith(word))
    return number


def read_day(first: str, second: str, third: str, order: Order) -> date:
    if first.isdigit() and (len(first) == 4 or (order is Order.YEAR_FIRST and len(third) < 4)):
        year, month, day = first, second, third
    elif second.isalpha() or (order is Order.DAY_FIRST and first.isdigit()):
        day, month, year = first, second, third
    elif first.isalpha() or order is Order.MONTH_FIRST:
        month, day, year = first, second, third
    else:
        raise ValueError(order)
    return date(datetime.strptime(year, "%y" if len(year) == 2 else "%Y").year,
                month_number(month), int(day))


def read_moment(text: str, order: Order) -> datetime | None:
    match = PACKED.fullmatch(text.lower()) or DATE_THEN_CLOCK.fullmatch(text.lower())
    if not match:
        return None
    try:
        return datetime.combine(read_day(match[1], match[2], match[3], order),
                                read_clock(match[4] or "0"))
    except ValueError:
        return None


def could_be_year_first(text: str) -> bool:
    return bool(re.match(r"\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)", text))


def read_column(texts: list[str | None], order: Order) -> list[datetime | None]:
    """With no order given, the column must read in only one, or the same in both."""
    given = {i: text for i, text in enumerate(texts) if text}
    orders = [Order.DAY_FIRST, Order.MONTH_FIRST] if order is Order.FROM_THE_VALUES else [order]
    readings = [{i: read_moment(text, one) for i, text in given.items()} for one in orders]
    readings.sort(key=lambda reading: list(reading.values()).count(None))
    best, other = readings[0], readings[-1]
    for i, moment in best.items():
        if not moment:
            raise DateError(i, "is not a date like the others. Correct or empty it; "
                               "2025-03-31 22:30 is always understood.")
    both_read = all(other.values())
    for i, text in given.items():
        if len(orders) > 1 and ((both_read and best[i] != other[i]) or could_be_year_first(text)):
            raise DateError(i, 'could be more than one date. Choose "Order of dates written as '
                               'text" under Advanced Parameters.')
    return [best.get(i) for i in range(len(texts))]
