"""Messages between our processes: marshalled tuples, each after its length. Every hook imports this."""

from __future__ import annotations

import _socket
import marshal

_LARGEST = 32 << 20


def send(connection: _socket.socket, message: tuple[object, ...]) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(4) + data)


def receive(connection: _socket.socket) -> object:
    """None once the other end has closed."""
    size = int.from_bytes(_read(connection, 4))
    data = _read(connection, min(size, _LARGEST))
    return marshal.loads(data) if size and len(data) == size else None


def _read(connection: _socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size and (more := connection.recv(size - len(data))):
        data += more
    return data
