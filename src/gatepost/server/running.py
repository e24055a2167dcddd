"""The listening socket and the uvicorn server, with its shutdown on a signal."""

from __future__ import annotations

import errno
import os
import signal
import socket

import uvicorn

from gatepost.core.errors import GatepostError
from gatepost.server.app import App


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, where = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(where[:2], family=family, backlog=2048)
    except UnicodeError as error:
        raise GatepostError(f"cannot listen on {host}: it is not a host name") from error
    except OSError as error:
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        advice = ". Choose another with --port" * (error.errno == errno.EADDRINUSE)
        raise GatepostError(f"cannot listen on {host} port {port}: {cause}{advice}") from error
    # Connections inherit this. asyncio sets it only on sockets that it made, and replies would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(self, app: App, is_proxied: bool) -> None:
        config = uvicorn.Config(
            app,
            access_log=False,  # a login link's secret is in its address
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=is_proxied,
            server_header=False,
            timeout_keep_alive=75,  # longer than a proxy's, which would otherwise reuse a closed connection
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        self._streams = app.streams
        # uvicorn raises the signal again once it has stopped. With this handler, that is a clean exit.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.end_all()
        await super().shutdown(sockets)
