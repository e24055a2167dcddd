"""A model that follows a script, and then ends its turn. A step of a script is one of:

- a `Call`, whose result is the tool's;
- `STOP`, an attempt to end the turn that a hook must block, whose result is what the model is told;
- a function, which has no result: something that a person does before the model's next step.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

LAST_WORDS = "The script is finished."
STOP = None


class Call(NamedTuple):
    tool: str
    arguments: object


class Result(NamedTuple):
    """What the client told the model about one step."""

    text: str
    is_error: bool | None = None  # not every wire format says
    beside: str = ""  # the other texts that were new in its request, where some clients put a hook's words

    @property
    def heard(self):
        return self.text + self.beside


def text_of(content):
    """A message's content is a string or a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


def named_events(events):
    return "".join(
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items()
    )


class ScriptedModel(ThreadingHTTPServer):
    """Serves `listener` in the wire format of `client` until the `with` block ends."""

    def __init__(self, listener, client, script):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.client, self.steps, self.results = client, [], []
        self.requests = []  # without the side requests
        self._interludes, self._last_history = {}, []
        for step in script:
            if callable(step):
                self._interludes.setdefault(len(self.steps), []).append(step)
            else:
                self.steps.append(step)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_step(self, request):
        """Follows from the request alone, so a client's retries cannot skip a step."""
        history = list(self.client.history(request))
        if not history:
            return STOP
        self.requests.append(request)
        results = list(_results(history))
        beside = "".join(each for each in history if isinstance(each, str) and each not in self._last_history)
        self.results += [result._replace(beside=beside) for result in results[len(self.results) :]]
        self._last_history = history
        for interlude in self._interludes.pop(len(results), []):
            interlude()
        return self.steps[len(results)] if len(results) < len(self.steps) else STOP


def _results(history):
    for previous, entry in pairwise(history):
        if isinstance(entry, Result):
            yield entry
        elif previous == LAST_WORDS:
            yield Result(entry)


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
        self.wfile.write(client.reply(request, self.server.next_step(request)).encode())

    def log_message(self, *_):
        """Keeps requests out of the test report."""
