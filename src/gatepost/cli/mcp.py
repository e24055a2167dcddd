"""`gatepost mcp`."""

from __future__ import annotations

import os

import click


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", nargs=-1, metavar="[-- SERVER [ARG]...]")
@click.option("--session", envvar="GATEPOST_SESSION", metavar="ID", help="Count it as part of this session.")
@click.option("--url", metavar="URL", help="A remote server (streamable HTTP), instead of a command.")
@click.option("--bearer-env", metavar="VARIABLE", help="Send this variable's value as a bearer token.")
@click.option("--header-env", multiple=True, metavar="NAME=VARIABLE", help="Send a variable as a header.")
@click.option("--header-file", metavar="FILE", help="Send its `Name: value` lines. Read for each request.")
@click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Send a header that is no secret.")
@click.option("--allow-http", is_flag=True, help="Permit plain HTTP beyond loopback.")
@click.pass_context
def mcp(
    context: click.Context,
    argv: tuple[str, ...],
    session: str | None,
    url: str | None,
    bearer_env: str | None,
    header_env: tuple[str, ...],
    header_file: str | None,
    header: tuple[str, ...],
    allow_http: bool,
) -> None:
    """Gate an MCP server, local or remote. What needs approval asks in the client, or is parked.

    In the client's settings, put it before the server's command, or give it the server's URL. With a command,
    it exits with that command's status.

    \b
    Example:
      gatepost mcp -- python payments_server.py
      gatepost mcp --session billing -- npx my-server
      gatepost mcp --url https://example.com/mcp --bearer-env PAYMENTS_TOKEN
    """
    import asyncio

    if bool(argv) == (url is not None):
        raise click.UsageError("Give either the server's command after --, or --url.")
    session = session or f"mcp-{os.urandom(4).hex()}"
    if url is None:
        if bearer_env or header_env or header_file or header or allow_http:
            raise click.UsageError("Headers and --allow-http are for a server at --url.")
        from gatepost.frameworks.mcp import serving

        context.exit(asyncio.run(serving.serve(argv, session)))
    from gatepost.frameworks.mcp import remote
    from gatepost.frameworks.mcp.endpoint import Endpoint
    from gatepost.frameworks.mcp.headers import UserHeaders

    endpoint = Endpoint(url, UserHeaders(header, header_env, bearer_env, header_file), allow_http)
    context.exit(asyncio.run(remote.serve(endpoint, session)))
