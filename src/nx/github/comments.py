"""The text of nx's comments, and of people's replies."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nx.ui.output import printable

MOST_BYTES = 60_000  # of an agent's text with its fences. GitHub takes 65,536 characters
QUESTION, NEWS, NOTE = "question", "news", "note"
_MARK = re.compile(r"<!-- nexus 1 (\w+) (\w+) (\w+) -->")
# A mail ends with a line such as "On Monday, X wrote:", which may be wrapped, and the quote.
_MAIL_QUOTE = re.compile(r"\n\n(?:.+\n)?.+:[ \t]*\n\s*(?:>.*+\s*+)++\Z")
_CODE_OR_QUOTE = re.compile(r"(^```(?s:.*?)^```)|^ {0,3}>.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Stamp:
    """The unseen first line of all that nx writes."""

    kind: str
    agent: str
    occasion: str = "none"  # of a question, its dialog's id

    def above(self, text: str) -> str:
        return f"<!-- nexus 1 {self.kind} {self.agent} {self.occasion} -->\n{text}"

    @classmethod
    def of(cls, body: str | None) -> "Stamp | None":
        found = _MARK.match(body or "")
        return cls(*found.groups()) if found else None


@dataclass(frozen=True)
class Comment:
    id: int
    issue: int
    login: str
    body: str
    created: datetime
    updated: datetime
    is_settled: bool  # it has nx's reactions
    has_arrived: bool

    @classmethod
    def of(cls, data: Any) -> "Comment":
        reactions = data.get("reactions") or {}
        return cls(
            data["id"],
            int(data["issue_url"].rpartition("/")[2]),
            (data["user"] or {}).get("login", "").lower(),
            data["body"] or "",
            datetime.fromisoformat(data["created_at"]),
            datetime.fromisoformat(data["updated_at"]),
            bool(reactions.get("eyes") and (reactions.get("rocket") or reactions.get("confused"))),
            bool(reactions.get("eyes") and reactions.get("rocket")),
        )

    @property
    def is_edited(self) -> bool:
        return self.updated != self.created

    @property
    def is_from_nx(self) -> bool:
        """Of any version."""
        return self.body.startswith("<!-- nexus ")

    @property
    def own_words(self) -> str:
        """Without what a mail or "Quote reply" has quoted, which is the agent's text."""
        text = _MAIL_QUOTE.sub("", self.body.replace("\r\n", "\n"))
        return _CODE_OR_QUOTE.sub(r"\1", text).strip()


def code_block(text: str) -> str:
    """Nothing in it mentions anybody, or ends it. Of too long a text it keeps the end."""
    text = "\n".join(printable(line.expandtabs()) for line in text.splitlines())
    text = re.sub("`{100,}", "`" * 100, text)
    if len(data := text.encode(errors="replace")) > MOST_BYTES:
        text = "[the beginning is left out]\n" + data[-MOST_BYTES:].decode(errors="ignore")
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
    return f"{fence}text\n{text}\n{fence}"


def title(text: str) -> str:
    return printable(text).replace("@", "@\u200b")[:250]
