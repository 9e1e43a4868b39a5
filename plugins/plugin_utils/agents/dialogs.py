"""What a dialog asks, about what, and the answers that it offers."""

import re
from dataclasses import dataclass

from ...module_utils.errors import Ambiguous, Invalid
from .model import Dialog, Option
from .screen import BORDER, ScreenRegions

_NUMBERED = re.compile(r"[ │┃▌]*(?P<cursor>[❯›●>] *)?(?P<number>\d{1,2})[.)] +(?=\S)")
_PLAIN_CURSOR = re.compile(r" +❯ (?=\S)")
_TOP = re.compile(r" ?[─▔╭]|[❯›>●⏺•✦■✔∷] (?!\d+[.)] )| {3,}▣ ")
_DECORATION = BORDER + "─╌╭╮╰╯△"
_OWN_QUESTION = re.compile(r"Would you like to ")
_QUESTION = re.compile(r"(?!\$ |\? |\w+: )(.*\?$|.*?\?(?= ))")
_PADDING = 8  # the most columns that a dialog leaves free at its right


@dataclass(frozen=True)
class _Menu:
    first: int  # its rows
    last: int
    options: tuple[Option, ...]
    selected: int | None
    moves: tuple[str, str] | None = None


def read_dialog(screen: ScreenRegions, rows: list[str], buttons: re.Pattern[str] | None, width: int) -> Dialog | None:
    """`rows` begin where the screen does."""
    width = width or max(map(len, rows), default=0)
    menu = (buttons and _buttons(screen, rows, buttons)) or _numbered(rows, width) or _plain(rows)
    if not menu:
        return None
    top = next((n + 1 for n in reversed(range(menu.first)) if _TOP.match(rows[n])), 0)
    passages = _passages(rows[top : menu.first], width)
    question, others = _question(passages)
    subject = "\n".join(row for passage in others for row in passage)
    return Dialog(question, subject, menu.options, menu.selected, menu.moves, tuple(rows[top : menu.last + 1]))


def choose(dialog: Dialog, choice: str) -> Option:
    """By its number, or by words that only one option is or begins with; or, if they are several, has."""
    words = _words(choice)
    by_number = [option for option in dialog.options if str(option.number) == choice.strip()]
    labels = {option: _words(option.label) for option in dialog.options if words}
    found = (
        by_number
        or [option for option, label in labels.items() if label == words]
        or [option for option, label in labels.items() if f"{label} ".startswith(f"{words} ")]
        or [option for option, label in labels.items() if words not in ("yes", "no") and f" {words} " in f" {label} "]
    )
    if choice.strip().isdigit():
        found = by_number
    offered = "; ".join(f"{option.number}. {option.label}" for option in found or dialog.options)
    if len(found) > 1:
        raise Ambiguous(f"'{choice}' fits several options, so nothing was answered: {offered}")
    if not found:
        raise Invalid(f"'{choice}' is none of the options, so nothing was answered: {offered}")
    return found[0]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _numbered(rows: list[str], width: int) -> _Menu | None:
    """The last run of rows that count from 1."""
    starts: list[tuple[int, re.Match[str]]] = []
    for index in reversed(range(len(rows))):
        if (found := _NUMBERED.match(rows[index])) and (not starts or int(found["number"]) == _number(starts[0]) - 1):
            starts.insert(0, (index, found))
            if found["number"] == "1":
                break
    if len(starts) < 2 or _number(starts[0]) != 1:
        return None
    options = []
    for index, found in starts:
        below = rows[index + 1 :]
        own = next((n for n, row in enumerate(below) if not _continues(row, found.end())), len(below))
        label, *more = _passages([" " * found.end() + rows[index][found.end() :], *below[:own]], width)
        label_text, _, beside = " ".join(label).partition("  ")
        detail = " ".join([beside.strip(), *(row for passage in more for row in passage)]).strip()
        options.append(Option(int(found["number"]), label_text, detail))
    selected = next((int(found["number"]) for _, found in starts if found["cursor"]), None)
    # A list in an answer has neither a cursor nor a frame.
    if selected is None and not all(rows[index].lstrip().startswith("┃") for index, _ in starts):
        return None
    return _Menu(starts[0][0], starts[-1][0], tuple(options), selected)


def _number(start: tuple[int, re.Match[str]]) -> int:
    return int(start[1]["number"])


def _continues(row: str, column: int) -> bool:
    return bool(row.strip(_DECORATION)) and not row[:column].strip(BORDER) and not _NUMBERED.match(row)


def _plain(rows: list[str]) -> _Menu | None:
    """Options without numbers, one above the other."""
    cursors = [(index, found.end()) for index, row in enumerate(rows) if (found := _PLAIN_CURSOR.match(row))]
    if not cursors:
        return None
    at, column = cursors[-1]
    first = last = at
    while first and _continues(rows[first - 1], column):
        first -= 1
    while last + 1 < len(rows) and _continues(rows[last + 1], column):
        last += 1
    options = tuple(Option(number, row[column:].strip()) for number, row in enumerate(rows[first : last + 1], 1))
    return _Menu(first, last, options, at - first + 1, ("Up", "Down"))


def _buttons(screen: ScreenRegions, rows: list[str], pattern: re.Pattern[str]) -> _Menu | None:
    """Side by side. All but the selected one are grey."""
    for index in reversed(range(max(0, len(rows) - 6), len(rows))):
        if len(labels := pattern.findall(rows[index])) > 1:
            bright = [number for number, label in enumerate(labels, 1) if label in screen.bright_text(index)]
            options = tuple(Option(number, label) for number, label in enumerate(labels, 1))
            return _Menu(index, index, options, bright[0] if len(bright) == 1 else None, ("Left", "Right"))
    return None


def _passages(rows: list[str], width: int) -> list[list[str]]:
    """The rows without their frames. One that was wrapped is together with its rest."""
    passages: list[list[str]] = []
    room = width
    for row in rows:
        text = row.strip(_DECORATION) if row.rstrip().endswith(("│", "╮", "╯")) else row.lstrip(_DECORATION)
        if text and passages and len(text.split(" ")[0]) >= room and not passages[-1][-1].endswith("?"):
            passages[-1].append(text)
        elif text:
            passages.append([text])
        room = width - _PADDING - len(row.rstrip(BORDER)) if text else width
    return passages


def _question(passages: list[list[str]]) -> tuple[str, list[list[str]]]:
    """The nearest one above the options, or else the heading; and the other passages."""
    texts = [" ".join(passage) for passage in passages]
    asking = [index for index, text in enumerate(texts) if _QUESTION.match(text)]
    chosen = next((index for index in asking if _OWN_QUESTION.match(texts[index])), asking[-1] if asking else 0)
    if not texts:
        return "", []
    found = _QUESTION.match(texts[chosen])
    question = found[0] if found else texts[chosen]
    rest = [[texts[chosen][len(question) :].strip()]] if question != texts[chosen] else []
    return question, [*passages[:chosen], *rest, *passages[chosen + 1 :]]
