#!/usr/bin/env python3
"""A stand-in for Claude Code, under the name `claude`, for the tests that must run without the real agents.

    claude [--settings JSON_OR_FILE] [--session-id ID] [--resume ID] [--continue] [--] [PROMPT]

Each submitted prompt is appended to the file $STANDIN_LOG as {"prompt", "session_id", "resumed", "pane"}.
A turn lasts $STANDIN_TURN seconds (0.3), and Escape interrupts it. These prompts are orders:

    block [QUESTION]   a permission menu: 1, 2 or Enter allows; 3 or Escape refuses, and no Stop fires
    limit [TIME]       a usage limit
    fail [WORDS]       a turn that fails. While the file $STANDIN_OUTAGE exists, each does
    deaf               from then on, Enter submits nothing
    busy SECONDS       a turn of that length
    background         a turn that leaves a shell running
    replay FILE        that screen, until the next key
    exit [STATUS]

Ctrl-U and Ctrl-C clear the draft; Ctrl-D exits.
"""

import argparse
import codecs
import json
import os
import re
import select
import signal
import subprocess
import sys
import termios
import time
import tty
import uuid
from pathlib import Path

BURST_SECONDS = 0.12
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.", re.DOTALL)
CUT_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*)?\Z")
GREY, WHITE, CURSOR, PLAIN = "\x1b[38;5;246m", "\x1b[38;5;231m", "\x1b[7m \x1b[0m", "\x1b[0m"


class StandIn:
    def __init__(self, options):
        settings = options.settings
        self.hooks = json.loads(settings if settings.lstrip()[0] == "{" else Path(settings).read_text()).get(
            "hooks", {}
        )
        self.session_id = options.resume or options.session_id or str(uuid.uuid4())
        self.resumed = bool(options.resume or options.latest)
        self.transcript = [f"  Stand-in agent, {'resumed' if self.resumed else 'new'} {self.session_id}"]
        self.file = Path.home() / f".claude/projects/stand-in/{self.session_id}.jsonl"
        self.draft = ""
        self.queue = []
        self.question = self.replay = self.turn_ends = None
        self.background = self.pasting = self.deaf = False
        self.last_text = 0.0

    def fire(self, event, subject="", **details):
        payload = {"session_id": self.session_id, "cwd": str(Path.cwd()), "hook_event_name": event, **details}
        payload["transcript_path"] = str(self.file)
        for group in self.hooks.get(event, []):
            matcher = group.get("matcher", "")
            if not subject or matcher in ("", "*") or re.fullmatch(matcher, subject):
                for hook in group["hooks"]:
                    stdin = json.dumps(payload, separators=(",", ":")).encode() + b"\n"
                    subprocess.run(["/bin/sh", "-c", hook["command"]], input=stdin, capture_output=True, check=False)

    def draw(self):
        columns, height = os.get_terminal_size()
        rule = GREY + "─" * columns + PLAIN
        rows = [*self.transcript, ""]
        if self.replay is not None:
            rows = self.replay.rstrip("\n").split("\n")
        elif self.question:
            rows += [
                rule,
                " make deploy",
                f" {self.question}",
                " ❯ 1. Yes",
                "   2. Yes, always",
                "   3. No",
                "",
                " Esc to cancel",
            ]
        else:
            if self.turn_ends:
                rows += ["✻ Pretending… (1s · ↓ 12 tokens)", ""]
            draft = "\n  ".join(row[-(columns - 4) :] for row in self.draft.lstrip("\n").split("\n")[-5:])
            rows += [rule, *f"❯\xa0{WHITE}{draft}{PLAIN}{CURSOR}".split("\n"), rule]
            rows += ["  ? for shortcuts" + " · 1 shell" * self.background]
        # Rows are overwritten, since tmux would move a cleared screen into its history.
        frame = "\r\n".join("\x1b[2K" + row for row in rows[-height:])
        erase_below = "\r\n\x1b[J" if len(rows) < height else ""
        write(f"\x1b[H{PLAIN}{frame}{PLAIN}{erase_below}")

    def say(self, *rows):
        self.transcript = [*self.transcript, "", *rows][-100:]

    def keep(self, role, text):
        """In the conversation's file, as Claude Code does."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        entry = {"type": role, "message": {"content": [{"type": "text", "text": text}]}}
        with self.file.open("a") as file:
            print(json.dumps(entry, separators=(",", ":")), file=file)

    def submit(self, prompt):
        if log := os.environ.get("STANDIN_LOG"):
            entry = {"prompt": prompt, "session_id": self.session_id, "resumed": self.resumed}
            with Path(log).open("ab", buffering=0) as file:
                file.write(json.dumps(entry | {"pane": os.environ.get("TMUX_PANE")}).encode() + b"\n")
        self.queue.append(prompt)
        self.next_turn()

    def next_turn(self):
        if self.turn_ends or self.question or not self.queue:
            return
        prompt = self.queue.pop(0)
        self.say(*(("  " if number else "❯ ") + row[:70] for number, row in enumerate(prompt.split("\n")[:5])))
        self.keep("user", prompt)
        self.fire("UserPromptSubmit", prompt=prompt)
        order, _, argument = prompt.strip().partition(" ")
        self.deaf |= order == "deaf"
        self.background = prompt.strip() == "background"
        if order == "exit" and re.fullmatch(r"\d*", argument):
            sys.exit(int(argument or 0))
        elif order == "block":
            self.say("● Bash(make deploy)")
            self.question = argument or "Do you want to proceed?"
            self.fire("PermissionRequest", "Bash", tool_name="Bash")
            self.fire("Notification", "permission_prompt", notification_type="permission_prompt")
        elif order == "limit":
            self.say(f"  ⎿ \xa0You've hit your limit · resets {argument or '3am (UTC)'}")
            self.fire("StopFailure", "rate_limit", error="rate_limit")
        elif order == "fail" or Path(os.environ.get("STANDIN_OUTAGE", "/nowhere")).exists():
            self.say(f"∷ API Error: {(order == 'fail' and argument) or '500 Internal server error'}")
            self.fire("StopFailure", "server_error", error="server_error")
        elif order == "replay" and os.path.isfile(argument):  # noqa: PTH113 (Path raises on a long name)
            self.replay = Path(argument).read_text(encoding="utf-8")
            self.fire("Stop")
        else:
            self.work(argument if order == "busy" and re.fullmatch(r"\d+(\.\d+)?", argument) else None)
        self.next_turn()

    def work(self, seconds=None):
        self.turn_ends = time.monotonic() + float(seconds or os.environ.get("STANDIN_TURN", "0.3"))

    def finish(self):
        self.turn_ends = None
        self.keep("assistant", "Done.")
        self.say("● Done.", "", "✻ Pretended for 1s")
        self.fire("Stop")
        self.next_turn()

    def interrupt(self):
        self.turn_ends = self.question = None
        self.say("  ⎿ \xa0Interrupted · What should Claude do instead?")
        self.next_turn()

    def answer(self, key):
        if key in ("1", "2", "\r"):
            self.question = None
            self.fire("PostToolUse", "Bash", tool_name="Bash")
            self.work()
        elif key in ("3", "\x1b"):
            self.interrupt()

    def press(self, key, now):
        self.replay = None
        if key in (PASTE_START, PASTE_END):
            self.pasting = key == PASTE_START
            self.last_text = now
        elif self.question:
            self.answer(key)
        elif key == "\r" and self.deaf:
            pass
        elif key == "\r" and not self.pasting and now - self.last_text >= BURST_SECONDS:
            prompt, self.draft = self.draft, ""
            if prompt.strip():
                self.submit(prompt)
        elif key in "\r\n\t" or (len(key) == 1 and key >= " " and key != "\x7f"):
            self.draft += key.replace("\r", "\n")
            self.last_text = now
        elif key == "\x7f":
            self.draft = self.draft[:-1]
        elif key in ("\x1b", "\x03") and self.turn_ends:
            self.interrupt()
        elif key in ("\x15", "\x03"):
            self.draft = ""
        elif key == "\x04":
            sys.exit(0)

    def run(self, first_prompt):
        resized, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGWINCH, lambda *_: None)
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        source = "resume" if self.resumed else "startup"
        self.fire("SessionStart", source, source=source)
        if first_prompt:
            self.submit(first_prompt)
        while True:
            self.draw()
            timeout = self.turn_ends and max(0, self.turn_ends - time.monotonic())
            ready = select.select([0, resized], [], [], timeout)[0]
            if resized in ready:
                os.read(resized, 64)
            if 0 in ready:
                keys, now = read_keys(decoder), time.monotonic()
                for key in keys:
                    self.press(key, now)
            if self.turn_ends and time.monotonic() >= self.turn_ends:
                self.finish()


def read_keys(decoder):
    text = ""
    while not text or (CUT_SEQUENCE.search(text) and select.select([0], [], [], 0.05)[0]):
        text += decoder.decode(os.read(0, 65536) or sys.exit(0))
    return KEY.findall(text)


def write(text):
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--settings", default="{}")
    parser.add_argument("--session-id")
    parser.add_argument("--resume")
    parser.add_argument("--continue", dest="latest", action="store_true")
    parser.add_argument("prompt", nargs="?")
    options = parser.parse_args()
    agent = StandIn(options)
    saved = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    write("\x1b[?2004h\x1b[?25l")
    try:
        agent.run(options.prompt)
    finally:
        write("\x1b[?2004l\x1b[?25h\r\n")
        termios.tcsetattr(0, termios.TCSANOW, saved)


if __name__ == "__main__":
    main()
