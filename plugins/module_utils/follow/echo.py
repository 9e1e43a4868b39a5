"""Telling a program's answer from the terminal's echo of what was typed."""

from __future__ import annotations

from .source import Text


class EchoFilter:
    """The echo is the text's first appearance. At a shell's prompt it is every one, since a line editor repaints."""

    def __init__(self, typed: str, echoes: int | None) -> None:
        self._typed = [squeezed for line in typed.splitlines() if (squeezed := _squeeze(line))]
        self._awaited = [] if echoes == 0 else list(self._typed)
        self._repaints = echoes is None

    def answer(self, text: Text) -> list[str]:
        """The lines and redraws that are no echo."""
        finished, kept = iter(text.lines), []
        next_finished = next(finished, None)
        for version in text.versions:
            whole = version == next_finished
            if whole:
                next_finished = next(finished, None)
            if not self._is_echo(_squeeze(version), whole):
                kept.append(version)
        return kept

    def _is_echo(self, line: str, whole: bool) -> bool:
        if self._awaited and self._awaited[0] in line:
            if whole:
                del self._awaited[0]
            return True
        if self._repaints and any(typed in line and typed != line for typed in self._typed):
            return True
        arriving = self._typed if self._repaints else self._awaited[:1]
        return not whole and any(_is_on_its_way(typed, line) for typed in arriving)


def _is_on_its_way(typed: str, line: str) -> bool:
    """Whether the line ends with a beginning of the text."""
    start = line.find(typed[:3])
    while start >= 0 and not typed.startswith(line[start:]):
        start = line.find(typed[:3], start + 1)
    return start >= 0 or typed.startswith(line)


def _squeeze(text: str) -> str:
    return "".join(text.split())
