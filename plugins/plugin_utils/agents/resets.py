"""When a usage limit ends, from the words in which an agent says so."""

import calendar
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_MONTHS = [name.lower() for name in calendar.month_abbr]
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TIME = re.compile(r"\b(?P<hour>\d{1,2})(?::(?P<minute>\d\d) ?(?P<half>[ap]m)?| ?(?P<bare_half>[ap]m))\b")
_NAMED_DATE = re.compile(rf"\b({'|'.join(_MONTHS[1:])})\w* (\d{{1,2}})(?:st|nd|rd|th)?\b(?:, (\d{{4}}))?")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
ROUNDING_SECONDS = 60  # they leave the seconds out


def reset_time(words: str, said_at: float, utc_offset: int, same_day: bool) -> float | None:
    """A bare time is the next such after `said_at`; for an agent that names other days, one of the `same_day`."""
    text = words.lower()
    if not (time := _TIME.search(text)):
        parts = re.findall(r"(\d+(?:\.\d+)?) ?([dhms])(?!s\b)", text)
        return said_at + sum(float(amount) * _UNITS[unit] for amount, unit in parts) if parts else None
    try:
        said = datetime.fromtimestamp(said_at, _zone(words, utc_offset))
        half = time["half"] or time["bare_half"]
        hour = int(time["hour"]) % 12 + 12 * (half == "pm") if half else int(time["hour"])
        moment = said.replace(hour=hour, minute=int(time["minute"] or 0), second=0, microsecond=0)
        if date := _ISO_DATE.search(text):
            moment = moment.replace(*map(int, date.groups()))  # type: ignore[arg-type]
        elif date := _NAMED_DATE.search(text):
            moment = moment.replace(int(date[3] or said.year), _MONTHS.index(date[1]), int(date[2]))
            if not date[3] and said - moment > timedelta(days=180):
                moment = moment.replace(said.year + 1)
        elif not same_day and moment.timestamp() + ROUNDING_SECONDS < said_at:
            moment += timedelta(days=1)
    except (ValueError, ZoneInfoNotFoundError):
        return None
    return moment.timestamp() + ROUNDING_SECONDS


def _zone(words: str, utc_offset: int) -> tzinfo:
    if re.search(r"\bUTC\b", words):
        return UTC
    named = re.search(r"\((\w+/[\w/+-]+)\)", words)
    return ZoneInfo(named[1]) if named else timezone(timedelta(seconds=utc_offset))
