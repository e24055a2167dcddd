"""Which tools the server itself calls destructive. No other hint is believed, and none is taken back."""

from __future__ import annotations

import asyncio

from gatepost.frameworks.mcp.peers import Peer, Unanswered
from gatepost.frameworks.mcp.wire import METHOD_NOT_FOUND, Json, Message, members, new_token

_SECONDS_TO_LIST = 10


class Annotations:
    def __init__(self, server: Peer) -> None:
        self._server = server
        self._listed: set[str] = set()
        self._destructive: set[str] = set()
        self._listing = asyncio.Lock()

    def learn(self, page: Json) -> None:
        tools = page.get("tools")
        for tool in map(members, tools if isinstance(tools, list) else []):
            self._listed.add(name := str(tool.get("name")))
            if members(tool.get("annotations")).get("destructiveHint") is True:
                self._destructive.add(name)

    def outdate(self) -> None:
        self._listed.clear()

    async def is_destructive(self, tool: str, envelope: Json) -> bool:
        """A client may call a tool that it has not listed on this connection, so then we list them."""
        if tool in self._listed:  # so it does not queue behind the listing for another
            return tool in self._destructive
        try:
            async with asyncio.timeout(_SECONDS_TO_LIST), self._listing:
                if tool not in self._listed:
                    if not await self._list({"_meta": envelope} if envelope else {}):
                        return tool in self._destructive or tool not in self._listed
                    self._listed.add(tool)
        except TimeoutError:
            if tool not in self._listed:  # else only the queue behind the listing was slow
                return True
        except Unanswered as failure:  # the call itself has not left
            raise Unanswered(str(failure), may_have_run=False) from None
        return tool in self._destructive

    async def _list(self, params: Json) -> bool:
        """Whether that was the whole list."""
        request = Message.of(method="tools/list", params=params)
        while response := await self._server.request(request.but(id=new_token())):
            self.learn(response.result)
            if not (cursor := response.result.get("nextCursor")):
                return members(response.body.get("error")).get("code") in (None, METHOD_NOT_FOUND)
            request = request.but(params=params | {"cursor": cursor})
        return False
