"""A loopback relay that delays each direction, so that a node seems far away."""

import asyncio
import contextlib
import threading

from tests.support.fleet import Fleet


def delay_every_node(fleet: Fleet, round_trip: float) -> None:
    loop = asyncio.new_event_loop()

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                loop.call_later(round_trip / 2, writer.write, data)
        loop.call_later(round_trip, writer.close)

    def relay_to(port: int):
        async def serve(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(carry(client_reader, writer), carry(reader, client_writer))

        return serve

    for node, port in fleet.ports.items():
        server = loop.run_until_complete(asyncio.start_server(relay_to(port), "127.0.0.1", 0))
        fleet.alias(node, server.sockets[0].getsockname()[1], f"HostKeyAlias [127.0.0.1]:{port}")
    threading.Thread(target=loop.run_forever, daemon=True).start()
