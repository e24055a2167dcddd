"""How the gate's other processes begin. Not in `__main__`, which every hook compiles anew."""

from __future__ import annotations

import os
import sys
import time


def supervise(scope: str, argv: list[str], pins: dict[str, str]) -> None:
    """The command gets the environment as it came. The judge gets it without a project's overrides."""
    from gatepost.hosts import overrides
    from gatepost.hosts.service.client import connect_to_a_judge
    from gatepost.supervisor.launch import launch

    if pins and overrides.NO_HOOKS in (found := overrides.restore("claude", pins)):
        import site

        site.main()
        from gatepost.hosts.override_notices import tell_from_the_shell

        if lines := tell_from_the_shell(found):
            print(lines, file=sys.stderr, flush=True)
    launch(scope, argv, connect_to_a_judge)


def serve(state: str) -> None:
    launched = time.time()
    import site

    site.main()
    from gatepost.hosts.service.server import serve as run

    run(state, launched)


def judge() -> None:
    """For the supervisor at the other end of our standard input."""
    os.setsid()  # here, since `posix_spawn` cannot do it in a Python that was built for an old C library
    import site
    import socket

    site.main()
    from gatepost.core import frames
    from gatepost.hosts.service.server import judge as run

    connection = socket.socket(fileno=0)
    if isinstance(greeting := frames.receive(connection), tuple):
        run(connection, greeting)
