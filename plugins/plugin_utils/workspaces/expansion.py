"""What a workspace's variables and relative paths mean on one node."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", re.ASCII)
# A pane has its own.
_PER_TERMINAL = re.compile(
    r"_|(OLD)?PWD|SHLVL|TERM.*|TMUX(_PANE)?|SSH_\w+|PS\d|IFS|PPID|OPTIND|LINES|COLUMNS|HOME|PATH"
)


@dataclass
class Expansion:
    """With no arguments it expands nothing, and learns which variables a file needs."""

    variables: Mapping[str, str] = field(default_factory=dict)
    start: str = "~"  # where a session starts if the file does not say
    beside_file: str = "~"  # what `./` means
    pass_on: bool = False  # the variables are the caller's, which a running server would not have
    in_settings: set[str] = field(default_factory=set)
    in_commands: set[str] = field(default_factory=set)

    def expand(self, text: str) -> str:
        """As tmuxp does: `~` at the start, and the variables that are set."""
        self.in_settings.update(_names(text))
        text = re.sub(r"^~(?=/|$)", lambda _: self.variables.get("HOME", "~"), text)
        return _VARIABLE.sub(lambda found: self.variables.get(found[1] or found[2], found[0]), text)

    def value(self, text: str) -> str:
        """Of a variable or an option, which may be a path from the file's directory."""
        text = self.expand(text)
        return posixpath.normpath(posixpath.join(self.beside_file, text)) if _dotted(text) else text

    def directory(self, text: str, parent: str, plain_from: str = "") -> str:
        """`./x` starts at the parent's directory or beside the file, and a plain `x` at `plain_from` or the start."""
        text = self.expand(text)
        if not text or text.startswith("~"):
            return text
        base = (parent or self.beside_file) if text.startswith(".") else (plain_from or self.start)
        return posixpath.normpath(posixpath.join(base, text))

    def needed_by(self, command: str) -> dict[str, str]:
        """A command is typed as it is written, so its shell must have the caller's variables that it names."""
        names = {name for name in _names(command) if not _PER_TERMINAL.fullmatch(name)}
        self.in_commands.update(names)
        return {name: self.variables[name] for name in sorted(names) if self.pass_on and name in self.variables}


def _names(text: str) -> set[str]:
    return {plain or braced for plain, braced in _VARIABLE.findall(text)}


def _dotted(text: str) -> bool:
    return re.match(r"\.\.?(/|$)", text) is not None
