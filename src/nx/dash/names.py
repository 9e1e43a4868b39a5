"""Shortening long names so that they still differ."""

import re
from collections import Counter
from collections.abc import Collection

from rich.cells import cell_len, set_cell_size

_WORD = re.compile(r"[^\W\d_]+|\d+|.")


def told_apart(names: Collection[str], width: int) -> dict[str, str]:
    """The words that most of the names share go first."""
    words = {name: _WORD.findall(name) for name in names if cell_len(name) > width}
    uses = Counter(placed for each in words.values() for placed in enumerate(each))
    short = {name: _shortened(each, uses, width) for name, each in words.items()}
    return {name: short.get(name, name) for name in names}


def _shortened(words: list[str], uses: Counter[tuple[int, str]], width: int) -> str:
    kept = list(words)
    text = "".join(kept)
    counts = [uses[placed] for placed in enumerate(words)]
    # Of equally common ones, the first tells what the job is, and `seed` what the number after it means.
    for place in sorted(range(len(words)), key=lambda at: (-counts[at], -min(counts[at : at + 2]), at == 0, at)):
        kept[place] = "…"
        shorter = re.sub("…+", "…", "".join(kept))
        if shorter == "…":
            break
        if cell_len(text := shorter) <= width:
            return text
    return "…" + set_cell_size(text[::-1], max(0, width - 1))[::-1].strip()
