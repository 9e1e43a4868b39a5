"""Reading a job's record. A cursor is a byte offset."""

from __future__ import annotations

from ..errors import NexusError
from ..shell import Plan, Reply, call
from .lines import LineAssembler
from .source import Bytes, Gap, Look, Reader

MOST_BYTES = 2 << 20  # in one read
SLOWEST_LINK = 50_000  # bytes a second


class StreamReader(Reader):
    """One stream's bytes, from an offset on."""

    def __init__(self, directory: str, job: str, stream: str, offset: int = 0) -> None:
        super().__init__()
        self.files = (f"{job}/{stream}.*",)
        self.offset = offset
        self._directory, self._job, self.stream = directory, job, stream
        self._failures = 0

    @property
    def has_failed(self) -> bool:
        return self._failures > 0

    def is_in(self, look: Look) -> bool:
        return bool(self._segments(look))

    def end(self, look: Look) -> int:
        return max((start + size for start, size in self._segments(look)), default=0)

    def is_behind(self, look: Look) -> bool:
        return self.offset < self.end(look)

    def plan(self, look: Look) -> tuple[Plan[None], int] | None:
        for start, size in self._segments(look):
            if start > self.offset:
                self._skip_to(start)
            if self.offset < start + size:
                return self._read(start, start + size - self.offset)
        return None

    def _segments(self, look: Look) -> list[tuple[int, int]]:
        return look.segments.get((self._job, self.stream), [])

    def _skip_to(self, offset: int) -> None:
        dropped = offset - self.offset
        self.offset = offset
        if dropped == 1:
            self._on_gap("some output is missing: the node could not write it, as on a full disk")
        else:
            self._on_gap(f"{dropped:,} bytes of output are missing: the node has dropped them, to keep to its limits")

    def _path(self, start: int) -> str:
        return f"{self._directory}/{self._job}/{self.stream}.{start}"

    def _read(self, start: int, size: int) -> tuple[Plan[None], int]:
        def parse(reply: Reply) -> None:
            # The segment may have been dropped since the look. The next one tells.
            self._failures = self._failures + 1 if reply.status or not reply.data else 0
            if self._failures > 3:
                raise NexusError(f"Its record cannot be read: {reply.text.strip() or self._path(start)}")
            if not self._failures:
                self.offset += len(reply.data)
                self._on_data(reply.data)

        script = call("nx_print_range", self._path(start), self.offset - start, MOST_BYTES if size > MOST_BYTES else "")
        size = min(size, MOST_BYTES)
        return Plan(self._before(start) + script, parse, seconds=0.25 + size / SLOWEST_LINK), size

    def _before(self, start: int) -> str:
        return ""

    def _on_data(self, data: bytes) -> None:
        self.items.append(Bytes(self.stream, data))

    def _on_gap(self, why: str) -> None:
        self.items.append(Gap(why))


class SpoolReader(StreamReader):
    """The stdout or stderr of `nx run`. What was passed on is removed, which lets a job at its cap go on."""

    _last_start = 0

    def finish(self) -> None:
        self.items.append(Bytes(self.stream, b""))

    def _before(self, start: int) -> str:
        passed, self._last_start = self._last_start, start
        return f"{call('rm -f', self._path(passed))}\n" if passed != start else ""


class OutputReader(StreamReader):
    """The terminal's bytes as lines, from an offset on or beginning with the `last` so many."""

    def __init__(self, directory: str, job: str, assembler: LineAssembler, offset: int = 0, last: int | None = None):
        super().__init__(directory, job, "output", offset)
        self._assembler, self._last = assembler, last

    def plan(self, look: Look) -> tuple[Plan[None], int] | None:
        if self._last is None:
            return super().plan(look)
        if not self.end(look):
            self._last = None
            return None

        def parse(reply: Reply) -> None:
            self.offset, self._last = int(reply.text.split()[-1]), None

        segments = [number for segment in reversed(self._segments(look)) if segment[1] for number in segment]
        record = f"{self._directory}/{self._job}"
        return Plan(call("nx_find_last_lines", record, self._last, *segments), parse, seconds=5), 0

    def finish(self) -> None:
        self.items.append(self._assembler.finish())

    def _on_data(self, data: bytes) -> None:
        self.items.append(self._assembler.feed(data))

    def _on_gap(self, why: str) -> None:
        self.finish()
        super()._on_gap(why)
