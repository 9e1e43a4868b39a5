"""A network between the client and a node, which a test can make slow or lose."""

import asyncio
import contextlib
import threading

from tests.support.fleet import Fleet


class Relay:
    """The name `alias` leads through it to the node."""

    def __init__(self, fleet: Fleet, node: str, alias: str, round_trip: float = 0, options: str = "") -> None:
        self.round_trip, self.connections = round_trip, 0
        self._port, self._lost_before = fleet.ports[node], 0
        self._writers: list[asyncio.StreamWriter] = []
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0))
        port = self._server.sockets[0].getsockname()[1]
        fleet.alias(alias, port, f"HostKeyAlias [127.0.0.1]:{self._port}\n{options}")
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def lose_connections(self) -> None:
        """As after a change of network: those that exist carry nothing more and report no error. New ones work."""
        self._lost_before = self.connections

    def close(self) -> None:
        """The node goes away: its connections end, and new ones are refused."""
        self._loop.call_soon_threadsafe(self._server.close)
        for writer in self._writers:
            self._loop.call_soon_threadsafe(writer.close)

    async def _serve(self, client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        number, self.connections = self.connections, self.connections + 1
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [writer, client_writer]
        await asyncio.gather(self._carry(number, client_reader, writer), self._carry(number, reader, client_writer))

    async def _carry(self, number: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        due = 0.0
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                if number >= self._lost_before:
                    due = max(due + 1e-6, self._loop.time() + self.round_trip / 2)
                    self._loop.call_at(due, writer.write, data)
        self._loop.call_at(due + 0.001, writer.close)
