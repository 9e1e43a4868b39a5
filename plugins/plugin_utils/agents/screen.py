"""Cut a captured screen into the regions that rules look at."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from .model import InputBox, Region

_MAX_ROWS = 120
_MAX_COLUMNS = 1000
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()].)?")
_STYLE = re.compile(r"\x1b\[([\d;:]*)m")
_STYLE_CODE = re.compile(r"[345]8[;:](?:5[;:]\d+|2[;:]+\d+[;:]\d+[;:]\d+)|[\d:]+")
_FOREGROUND = re.compile(r"[39]\d(?:[;:].*)?")
_GREY = re.compile(r"90|38.5.(?:8|24\d)|38.2[;:]+(1[0-7]\d).\1.\1")
BORDER = " \xa0│┃▌"


@dataclass(frozen=True)
class ScreenRegions:
    regions: dict[Region, list[str]]
    styled: list[str]  # All the rows, with their escapes.
    input_row: str | None = None  # None when no input box is live.
    box: tuple[str, ...] = ()
    draft: str = ""

    def bright_text(self, row: int) -> str:
        """What is not greyed out in it."""
        return "".join(text for text, faint, _ in _runs(self.styled[row].rstrip("\r")) if not faint)


def read_screen(capture: str, box: InputBox | None, title: str = "") -> ScreenRegions:
    styled, rows = _rows(capture)
    if sidebar := box and box.sidebar and box.sidebar.search("\n".join(rows[-3:])):
        edge = sidebar.start() - sidebar.string.rfind("\n", 0, sidebar.start()) - 2
        styled, rows = _rows("\n".join(_left_of(edge, row) for row in styled))
    text, titled = "\n".join(rows), {Region.TITLE: [title.strip()]}
    starts = list(box.start.finditer(text)) if box else []
    without_box = ScreenRegions({Region.ABOVE: rows, Region.DIALOG: rows, **titled}, styled)
    if not (box and starts and rows):
        return without_box

    start = starts[-1]
    top = text.count("\n", 0, start.start())
    first = text.count("\n", 0, start.end())
    column = start.end() - text.rfind("\n", 0, start.end()) - 1
    # Within a frame a draft may look like anything.
    end = box.frame if box.frame and first and box.frame.match(rows[first - 1]) else box.end
    below = "\n".join(rows[first + 1 :])
    closing = end.search(below) if end else None
    # A box that nothing closes is not known to hold the rows under it.
    past = first + 1 + (below.count("\n", 0, closing.start()) if closing else 0)
    if box.never_above and box.never_above.search("\n".join(rows[past:])):
        return without_box

    content = rows[first][column:].strip(BORDER)
    is_placeholder = box.placeholder and box.placeholder.search(content)
    footing = closing[0].count("\n") + 1 if closing else 0
    return ScreenRegions(
        {Region.ABOVE: rows[:top], Region.INPUT: [content], Region.FOOTER: rows[past:], **titled},
        styled,
        input_row=rows[first],
        box=tuple(rows[first : past + footing]),
        draft="" if is_placeholder else _typed("\n".join(styled[first:past]), column),
    )


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


def _left_of(edge: int, styled: str) -> str:
    """The row's first cells."""
    for piece in re.finditer(f"{_ESCAPE.pattern}|(.)", styled):
        if character := piece[1]:
            edge -= 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
            if edge < 0:
                return styled[: piece.start()]
    return styled


def _rows(capture: str) -> tuple[list[str], list[str]]:
    """The last rows with and without escapes. Runs of blank rows become one, and none ends the list."""
    styled: list[str] = []
    plain: list[str] = []
    for raw in reversed(capture.split("\n")):
        row = _ESCAPE.sub("", raw)[:_MAX_COLUMNS].rstrip(" \t\r")
        if row or (plain and plain[-1]):
            styled.append(raw)
            plain.append(row)
            if len(plain) == _MAX_ROWS:
                break
    return styled[::-1], plain[::-1]


def _typed(styled: str, column: int) -> str:
    """The box's text from `column` on, less what is greyed out: that is the agent's suggestion."""
    typed = ""
    cursor_alone = False
    for text, faint, reverse in _runs(styled):
        visible, column = text[column:], max(0, column - len(text))
        has_words = bool(visible.strip(BORDER + "\r\n"))
        if not faint:
            if has_words:
                cursor_alone = reverse and len(visible) == 1 and not typed.strip()
            typed += visible
        elif has_words and cursor_alone:
            # The cursor rests on the suggestion's first letter.
            typed, cursor_alone = "", False
    return "\n".join(row.strip(BORDER + "\r") for row in typed.split("\n")).strip()


def _runs(styled: str) -> Iterator[tuple[str, bool, bool]]:
    """Each run of text, whether it is faint, and whether it is in reverse video."""
    dim = grey = reverse = False
    parts = _STYLE.split(styled)
    for codes, text in zip(["0", *parts[1::2]], parts[::2], strict=True):
        for code in _STYLE_CODE.findall(codes or "0"):
            if code in ("0", "00"):
                dim = grey = reverse = False
            elif code in ("2", "22"):
                dim = code == "2"
            elif code in ("7", "27"):
                reverse = code == "7"
            elif _FOREGROUND.fullmatch(code):
                grey = bool(_GREY.fullmatch(code))
        if text:
            yield _ESCAPE.sub("", text), dim or grey, reverse
