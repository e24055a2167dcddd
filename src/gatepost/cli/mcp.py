"""`gatepost mcp`."""

from __future__ import annotations

import os

import click


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", nargs=-1, required=True, metavar="-- SERVER [ARG]...")
@click.option("--session", envvar="GATEPOST_SESSION", metavar="ID", help="Count it as part of this session.")
@click.pass_context
def mcp(context: click.Context, argv: tuple[str, ...], session: str | None) -> None:
    """Gate a stdio MCP server. What needs approval asks in the client, or is parked.

    Put it before the server's command in the client's settings. Exits with the server's own status.

    \b
    Example:
      gatepost mcp -- python payments_server.py
      gatepost mcp --session billing -- npx my-server
    """
    import asyncio

    from gatepost.frameworks.mcp.serving import serve

    context.exit(asyncio.run(serve(argv, session or f"mcp-{os.urandom(4).hex()}")))
