"""The first process in a client's namespaces: `namespace.py CHANNEL_FD PORT PROGRAM ARG...`.

It opens the model's port on the private loopback, hands that socket out to the test, and runs
the client. So the test serves the model, while the client can reach nothing else.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import termios

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def listen_on_loopback(port):
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    return socket.create_server(("127.0.0.1", port))


def main(channel_fd, port, *argv):
    with socket.socket(fileno=int(channel_fd)) as channel, listen_on_loopback(int(port)) as listener:
        socket.send_fds(channel, [b"ready"], [listener.fileno()])
    os.setsid()  # leaves the terminal that the tests were started from
    if os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    return subprocess.call(argv)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
