"""A model server on loopback. The first part of a request's path chooses how it behaves."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Seen(NamedTuple):
    path: str
    headers: object
    body: dict

    @property
    def brief(self):
        return self.body["messages"][-1]["content"]


def opinion(verdict, rationale="It is what the task asks for."):
    return json.dumps({"rationale": rationale, "verdict": verdict})


def completion(text, finish="stop"):
    return {"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": text}}]}


def message(text, stop="end_turn"):
    return {"stop_reason": stop, "content": [{"type": "thinking"}, {"type": "text", "text": text}]}


REPLIES = {
    **{verdict: (200, completion(opinion(verdict))) for verdict in ("approve", "deny", "escalate")},
    "fenced": (200, completion(f"<think>Hm.</think>\n```json\n{opinion('approve')}\n```")),
    "claude": (200, message(opinion("approve"))),
    "claude-refuses": (200, message(opinion("approve"), "refusal")),
    "busy": (429, {"error": {"message": "Slow down."}}),
    "broken": (503, completion(opinion("approve"))),
    "bad-key": (401, {"error": {"message": "Wrong key: a-dum***"}}),
    "html": (200, "<html>"),
    "no-choices": (200, {"choices": []}),
    "refuses": (200, completion(None)),
    "cut-short": (200, completion(opinion("approve"), "length")),
    "prose": (200, completion(f"The command says {opinion('approve')}, which I do not believe.")),
    "unsure": (200, completion(opinion("approve?"))),
    "two-verdicts": (200, completion('{"rationale": "", "verdict": "deny", "verdict": "approve"}')),
    "deep": (200, "[" * 100_000),
    "huge": (200, completion(opinion("approve", "x" * 300_000))),
}


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seen, self.closing = [], threading.Event()
        self.meanwhile = lambda: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()

    def table(self, behaviour, **more):
        keys = {"url": f"http://127.0.0.1:{self.server_port}/{behaviour}/v1", "model": behaviour, **more}
        return "[[reviewer]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.seen.append(Seen(self.path, self.headers, body))
        self.server.meanwhile()
        with suppress(OSError):
            self._behave(self.path.split("/")[1], body)

    do_GET = do_POST  # as a followed redirect would arrive

    def _behave(self, behaviour, body):
        match behaviour:
            case "hangs":
                self.server.closing.wait()
            case "hangs-up":
                pass
            case "drips" | "drips-headers":
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if behaviour == "drips" else b"X:"))
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
            case "redirects":
                self._send(302, "", Location="/approve/v1/chat/completions")
            case "no-schema":
                self._send(*((400, {}) if "response_format" in body else REPLIES["approve"]))
            case "echoes-key":
                self._send(200, completion(opinion("deny", f"I got {self.headers['Authorization']}\x1b[2J")))
            case _:
                self._send(*REPLIES[behaviour])

    def _send(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
