"""A push to many nodes at once, and a pull from them."""

import contextlib
import posixpath
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError, NotFound, NotInstalled
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Plan, Reply, call, quote_path
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.live.link import Link, links
from nx.transfer.carriers import Carrier, RsyncUnfit, has_rsync
from nx.transfer.progress import TransferProgress
from nx.transfer.sources import Files

_MISSING = 4


@dataclass(frozen=True)
class Transferred:
    path: str  # where it has landed
    bytes: int
    by: str


Transfers = dict[str, Transferred | NexusError]


def reach(fleet: Fleet, patterns: list[str]) -> Answers:
    return fleet.ask("nodes", patterns, gather=["account"], with_endpoint=True, patient=True)


def push(fleet: Fleet, nodes: Answers, files: Files, destination: str) -> Transfers:
    def serve(link: Link, carrier: Carrier) -> Transferred:
        path, found = link.once(lambda node: _describe(node, destination, make=True))
        if not files.names:
            return Transferred(path, 0, "")
        return _carry(carrier, found, path, lambda: carrier.rsync_to(files, path), lambda: carrier.tar_to(files, path))

    return _on_each(fleet, nodes, "Sent", serve)


def pull(fleet: Fleet, nodes: Answers, source: str, destinations: Mapping[str, Path]) -> Transfers:
    def serve(link: Link, carrier: Carrier) -> Transferred:
        path, found = link.once(lambda node: _describe(node, source, make=False))
        directory, name = (path, ".") if "directory" in found else posixpath.split(path)
        what = (directory, name, destination := destinations[link.name])
        if destination.exists() and not destination.is_dir():
            raise Invalid(f"{destination} is not a directory.")
        destination.mkdir(parents=True, exist_ok=True)
        return _carry(
            carrier, found, str(destination), lambda: carrier.rsync_from(*what), lambda: carrier.tar_from(*what)
        )

    return _on_each(fleet, nodes, "Fetched", serve)


def _describe(node: Node, given: str, make: bool) -> tuple[str, list[str]]:
    path = node.path(given)

    def parse(reply: Reply) -> list[str]:
        if reply.status == _MISSING:
            raise NotFound(f"{path} does not exist there")
        if reply.status:
            raise NexusError(f"The directory {path} cannot be made: {reply.text.strip().rpartition(': ')[2]}")
        return reply.text.split()

    return path, node.run(Plan(call("nx_describe_path", quote_path(path), make), parse))


def _carry(
    carrier: Carrier, found: list[str], path: str, rsync: Callable[[], None], tar: Callable[[], None]
) -> Transferred:
    if "rsync" in found and carrier.suits_rsync:
        with contextlib.suppress(RsyncUnfit):
            rsync()
            return Transferred(path, carrier.total, "rsync")
    if "tar" not in found or not shutil.which("tar"):
        raise NotInstalled("copying needs rsync or tar at both ends")
    tar()
    return Transferred(path, carrier.total, "tar")


def _on_each(fleet: Fleet, nodes: Answers, verb: str, serve: Callable[[Link, Carrier], Transferred]) -> Transfers:
    progress, carriers = TransferProgress(verb, len(nodes)), list[Carrier]()
    with_rsync = has_rsync()

    def attempt(link: Link) -> Transferred | NexusError:
        if node_failed(nodes[link.name]):
            return node_error(link.name, nodes[link.name])
        try:
            command = link.endpoint().command
            carrier = Carrier(command, lambda total: progress.moved(link.name, total), with_rsync and command.is_plain)
            carriers.append(carrier)
            return serve(link, carrier)
        except (NexusError, OSError) as error:
            return (error if isinstance(error, NexusError) else NexusError(error)).about(link.name)
        finally:
            progress.finish_one()

    pool = ThreadPoolExecutor(fleet.config.max_concurrent_ssh)
    with links(fleet, nodes) as made, contextlib.closing(progress):
        try:
            return dict(zip(made, pool.map(attempt, made.values()), strict=True))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for carrier in carriers:
                carrier.stop()
