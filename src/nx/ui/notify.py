"""Telling a person of an event, through apprise."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.sessions.watch import Event
from nx.ui import output

_URGENT_PRIORITIES = {"ntfy": "max", "ntfys": "max", "pover": "high", "gotify": "high", "gotifys": "high"}


class Notifier:
    def __init__(self, urls: Sequence[str], with_content: bool) -> None:
        try:
            import apprise
        except ImportError:
            raise Invalid(f"--notify needs the extra 'notify'. {output.install_hint('notify')}") from None
        self._with_content = with_content
        self._targets = {False: apprise.Apprise(), True: apprise.Apprise()}
        for number, url in enumerate(urls, 1):
            if not (self._targets[False].add(url) and self._targets[True].add(_urgent(url))):
                # The URL holds a secret, so it is not repeated.
                raise Invalid(f"--notify URL number {number} is not one that apprise knows, such as ntfy://TOPIC.")
        self._sender = ThreadPoolExecutor(1)  # in order, and without holding up the watch

    def tell(self, event: Event) -> None:
        self._sender.submit(self._send, event)

    def close(self) -> None:
        self._sender.shutdown(wait=False, cancel_futures=True)

    def _send(self, event: Event) -> None:
        title = output.printable(event.title)
        body = f"{title}\n{event.content}" if self._with_content and event.content else title
        if not self._targets[event.urgent].notify(
            body, "nx", "failure" if event.urgent else "info", body_format="text"
        ):
            output.note(f"Warning: could not send the notification: {title}")


def _urgent(url: str) -> str:
    priority = _URGENT_PRIORITIES.get(url.partition("://")[0].lower())
    return f"{url}{'&' if '?' in url else '?'}priority={priority}" if priority and "priority=" not in url else url
