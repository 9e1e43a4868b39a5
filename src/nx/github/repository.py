"""The agents' issues in one repository. GitHub holds all that nx must remember of them."""

import re
from datetime import UTC, datetime, timedelta

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.github.api import GitHub, GitHubFailure
from nx.github.comments import NOTE, Comment, Stamp, title

PAGE = 100
LOOK_BACK, OVERLAP = timedelta(days=1), timedelta(minutes=1)


class Repository:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", name, re.ASCII):
            raise Invalid(f"'{name}' is not a repository. Write OWNER/REPO.")
        self.name, self._path, self._api = name, f"repos/{name}", GitHub()
        self.issues: dict[str, int] = {}  # by the agent's key
        self.poll_seconds = 0
        self._deleted: set[int] = set()
        self._closed: set[int] = set()
        self._since, self._etag = datetime.now(UTC) - LOOK_BACK, ""
        try:
            self.login = str(self._api.get("user").data["login"]).lower()
            self.check()
        except GitHubFailure as error:
            raise GitHubFailure(f"{name} cannot be used: {error}. See `gh auth status`") from None

    def check(self) -> None:
        """Again before anything is written or obeyed, since it may have been opened up."""
        found = self._api.get(self._path).data
        if found["private"] is not True:
            raise Invalid(f"{self.name} is public, where all could read what the agents say. Use a private repository.")
        if not found["has_issues"]:
            raise Invalid(f"{self.name} has its issues turned off.")

    def read_issues(self) -> None:
        first = self._api.get(f"{self._path}/issues?state=all&creator={self.login}&direction=asc&per_page={PAGE}")
        for issue in self._api.pages(first):
            if (
                (stamp := Stamp.of(issue["body"]))
                and "pull_request" not in issue
                and issue["number"] not in self._deleted
            ):
                self.issues.setdefault(stamp.agent, issue["number"])
                self._closed.update([issue["number"]] if issue["state"] == "closed" else [])

    def forget_issue(self, agent: str) -> None:
        self._deleted.add(self.issues.pop(agent, 0))

    def open_issue(self, agent: str, heading: str, text: str) -> None:
        body = Stamp(NOTE, agent).above(text)
        self.issues[agent] = self._api.change("POST", f"{self._path}/issues", title=title(heading), body=body).data[
            "number"
        ]

    def set_open(self, agent: str, wanted: bool) -> None:
        number = self.issues[agent]
        if (number in self._closed) == wanted:
            self._api.change("PATCH", f"{self._path}/issues/{number}", state="open" if wanted else "closed")
            self._closed ^= {number}

    def thread(self, agent: str) -> list[Comment]:
        first = self._api.get(f"{self._path}/issues/{self.issues[agent]}/comments?per_page={PAGE}")
        return list(map(Comment.of, self._api.pages(first)))

    def stamp_of(self, comment: Comment) -> Stamp | None:
        return Stamp.of(comment.body) if comment.login == self.login else None

    def comment(self, stamp: Stamp, text: str) -> None:
        self._api.change("POST", f"{self._path}/issues/{self.issues[stamp.agent]}/comments", body=stamp.above(text))

    def react(self, comment: Comment, reaction: str) -> bool:
        """False if this login had given it that reaction before."""
        path = f"{self._path}/issues/comments/{comment.id}/reactions"
        return self._api.change("POST", path, content=reaction).status == 201

    def recent_comments(self) -> list[Comment]:
        """Of all the issues, in one request. Some come more than once."""
        since = self._since.strftime("%Y-%m-%dT%H:%M:%SZ")
        first = self._api.get(f"{self._path}/issues/comments?since={since}&per_page={PAGE}", self._etag)
        self.poll_seconds = int(first.headers.get("X-Poll-Interval", "0"))
        if first.status == 304:
            return []
        comments = list(map(Comment.of, self._api.pages(first)))
        newest = max([self._since, *(comment.updated - OVERLAP for comment in comments)])
        if is_full := first.next_page or len(first.data) >= PAGE:  # its ETag would not tell of later pages
            newest = max(comment.updated for comment in comments)
        self._etag = "" if is_full or newest != self._since else first.headers.get("ETag", "")
        self._since = newest
        return comments
