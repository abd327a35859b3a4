"""Dates are kept as ISO text, such as 2021-03-04, which reads well and sorts by time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from milviz.errors import DataError
from milviz.runtime.wording import shortened

_YEAR_FIRST = re.compile(r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?P<time>[ T].+)?")
_DAY_FIRST = re.compile(r"(?P<d>\d\d?)[-/.](?P<m>\d\d?)[-/.](?P<y>\d{4})(?P<time>[ T].+)?")
_MONTH_FIRST = re.compile(r"(?P<m>\d\d?)[-/](?P<d>\d\d?)[-/](?P<y>\d{4})(?P<time>[ T].+)?")
_DIGITS = re.compile(r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)")
_YEAR_OR_MONTH = re.compile(r"(?P<y>\d{4})(-(?P<m>\d\d))?")


def iso_dates(name: str, texts: Sequence[str]) -> list[str]:
    """A column's distinct values as ISO dates. All are read one way, and only one way may fit."""
    forms = (_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST, _DIGITS, _YEAR_OR_MONTH)
    numbered = list(map(_with_month_number, texts))
    readings = [_read(form, numbered) for form in forms]
    whole = [each for each in readings if len(each) == len(texts)]
    if not whole:
        odd = texts[max(map(len, readings))]
        raise DataError(f'{name} cannot be a date, as it has the value "{shortened(odd)}".')
    if whole[0] != whole[-1]:
        raise DataError(
            f"The dates in {name}, such as {texts[0]}, may have the day or the month first. "
            "Write them with the year first, as in 2021-03-25."
        )
    return [moment.isoformat(" ").removesuffix(" 00:00:00") for moment in whole[0]]


def _with_month_number(text: str) -> str:
    """25 Mar 2021 and March 25, 2021 as 2021-03-25."""
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y") if text.lower().islower() else ():
        with suppress(ValueError):
            return datetime.strptime(re.sub("[-, ]+", " ", text), form).date().isoformat()
    return text


def _read(form: re.Pattern[str], texts: Sequence[str]) -> list[datetime]:
    """The moments of the texts, up to the first that has another form. A time stays local."""
    moments = []
    for text in texts:
        if (match := form.fullmatch(text)) is None:
            break
        part = match.groupdict()
        day = f"{part['y']}-{part['m'] or 1:0>2}-{part.get('d') or 1:0>2}"
        time = re.sub(r"^[ T](?=\d:)", " 0", part.get("time") or "")
        try:
            moments.append(datetime.fromisoformat(day + time).replace(tzinfo=None))
        except ValueError:
            break
    return moments
