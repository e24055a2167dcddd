"""A model that makes scripted tool calls, one a turn, and then ends its turn."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

LAST_WORDS = "The script is finished."


class Call(NamedTuple):
    tool: str
    arguments: object


class Result(NamedTuple):
    """What the client told the model about one call."""

    text: str
    is_error: bool


class ScriptedModel(ThreadingHTTPServer):
    """Serves `listener` in the wire format of `client` until the `with` block ends."""

    def __init__(self, listener, client, calls):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.client, self.calls, self.results = client, calls, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_call(self, request):
        """Follows from the request alone, so a client's retries cannot skip a step."""
        results = self.client.results(request)
        if results is None:
            return None
        self.results = max(self.results, results, key=len)
        return self.calls[len(results)] if len(results) < len(self.calls) else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        client = self.server.client
        if not urlsplit(self.path).path.endswith(client.ENDPOINT):
            self.send_error(404)
            return
        request = json.loads(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(client.reply(request, self.server.next_call(request)).encode())

    def log_message(self, *_):
        """Keeps requests out of the test report."""
