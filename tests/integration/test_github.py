"""nx watch --github, through the real gh."""

import contextlib
import itertools
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.agents import states
from tests.support.github import REPOSITORY, MockGitHub
from tests.support.polling import eventually
from tests.support.streams import Stream

ARRIVED, REFUSED = {"eyes": 1, "rocket": 1}, {"eyes": 1, "confused": 1}


@pytest.fixture
def github():
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(MockGitHub(Path(folder), page_size=2)) as server:
        yield server


@pytest.fixture
def nx_with_gh(nx, github):
    return nx.with_env(PATH=f"{github.bin}:{nx.env['PATH']}")


@pytest.fixture
def watching(nx_with_gh):
    return lambda *options: contextlib.closing(Stream(nx_with_gh, "watch", "--github", REPOSITORY, *options))


def await_comment(github, title, text):
    return eventually(lambda: [each for each in github.thread(title) if text in each["body"]], timeout=40)[-1]["body"]


def await_outcomes(*replies):
    eventually(lambda: all(len(each["reactions"]) == 2 for each in replies), timeout=60)
    return [each["reactions"] for each in replies]


def test_a_public_or_missing_repository_is_refused_before_anything_is_written(nx_with_gh, github):
    assert "404" in nx_with_gh("watch", "--github", "me/other", code=1).err
    assert "OWNER/REPO" in nx_with_gh("watch", "--github", "me/..", code=2).err
    github.private = False
    assert "is public" in nx_with_gh("watch", "--github", REPOSITORY, code=2).err
    assert {each["method"] for each in github.requests} == {"GET"}


def test_replies_arrive_once_across_a_restart_and_only_those_that_count(nx, nx_with_gh, github, agent, watching):
    agent("n3/asking", "--prompt", "block May I ask @all?", state="blocked")
    taken = agent("n3/resting", "--prompt", "hello")
    agent("n4/failing", "--prompt", "fail", state="error")
    with watching() as watch:
        question = await_comment(github, "asking", "It asks")
        assert "```text\nmake deploy\nMay I ask @all?\n\n1. Yes\n2. Yes, always\n3. No\n```" in question
        await_comment(github, "resting", "Done.")
        await_comment(github, "failing", "500 Internal server error")
        assert "serves me/agents already" in nx_with_gh("watch", "--github", REPOSITORY, code=1).err
    stranger = github.reply("resting", "from a stranger", login="other")
    edited = github.reply("resting", "edited", edited=True)
    cut_off = github.reply("resting", "cut off")
    cut_off["reactions"]["eyes"] = 1
    mailed = github.reply("resting", "by mail\r\n\r\nOn Monday, Me wrote:\r\n> Done.\r\n")
    chosen = github.reply("asking", "no")
    with watching():
        assert await_outcomes(edited, cut_off, mailed, chosen) == [REFUSED, REFUSED, ARRIVED, ARRIVED]
        assert (stranger["reactions"], states(nx)["n3/asking"]) == ({}, "idle")
        await_comment(github, "resting", "It was edited")
    last, after_no = github.reply("resting", "> Done.\n\nonce more\n> quoted"), github.reply("asking", "use staging")
    with watching() as watch:
        assert await_outcomes(last, after_no) == [ARRIVED, ARRIVED]
        nx("kill", "failing")
        eventually(lambda: github.issue("failing")["state"], "closed")
        watch.await_line("was prompted by me")
    assert (taken(), len(github.issues), len(github.thread("failing"))) == (["hello", "by mail", "once more"], 3, 1)
    assert any("page=2" in each["path"] for each in github.requests)


def test_a_reply_never_answers_a_question_that_its_writer_has_not_seen(nx, github, agent, watching):
    agent("n3/a", "--prompt", "block First?", state="blocked")
    with watching():
        await_comment(github, "n3/a", "First?")
    late = github.reply("n3/a", "1", login="phone")
    nx("answer", "a", "no")
    nx("prompt", "--wait", "a", "block Second?", code=1)
    with watching("--from", "phone"):
        tag = await_comment(github, "n3/a", "Second?\n\n1.")[-6:-2]
        await_outcomes(late)
    replies = [late, github.reply("n3/a", "1", login="phone")]
    with watching("--from", "Phone"):
        assert await_outcomes(*replies) == [REFUSED, REFUSED]
        assert states(nx)["n3/a"] == "blocked"
        assert await_outcomes(github.reply("n3/a", f"{tag} 1", login="phone")) == [ARRIVED]
    await_comment(github, "n3/a", "That dialog has gone")


def test_it_keeps_to_the_rate_limits_asks_only_conditionally_at_rest_and_stops_if_it_turns_public(
    nx, github, agent, watching
):
    agent("n3/a")
    with watching() as watch:
        eventually(lambda: github.issues)
        begin, reset = len(github.requests), int(time.time()) + 7
        github.refusals.append((429, {"Retry-After": 2}, "You have exceeded a secondary rate limit."))
        github.refusals.append(
            (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}, "API rate limit exceeded")
        )
        nx("prompt", "a", "hello")
        await_comment(github, "n3/a", "Done.")
        first, second, third = github.requests[begin : begin + 3]
        assert (second["at"] - first["at"] >= 2, third["at"] >= reset) == (True, True)
        eventually(lambda: [each["status"] for each in github.requests[-2:]], [304, 304], timeout=60)
        assert [later["at"] - each["at"] >= 10 for each, later in itertools.pairwise(github.requests[-2:])] == [True]
        github.private = False
        nx("prompt", "a", "a secret")
        assert (watch.finish(), len(github.comments)) == (2, 1)


def test_an_issue_that_is_locked_or_deleted_holds_up_no_other_and_loses_no_question(nx, github, agent, watching):
    for name in ("locked", "deleted"):
        agent(f"n3/{name}")
    with watching() as watch:
        eventually(lambda: len(github.issues), 2)
        github.broken = {github.issue("locked")["number"]: 403, github.issue("deleted")["number"]: 410}
        nx("prompt", "locked", "block Locked?")
        watch.await_line("403")
        nx("prompt", "deleted", "block Deleted?")
        eventually(lambda: [each["issue_url"][-1] for each in github.comments if "Deleted?" in each["body"]], ["3"])
