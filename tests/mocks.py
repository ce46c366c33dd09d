"""An HTTP server on loopback that records what it is sent and answers as it is told."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Received:
    method: str
    path: str
    params: dict  # A list of values for each name.
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes, text, JSON data, or an iterator of bytes that are sent as they come."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class MockServer:
    """`with MockServer(reply) as mock`. The reply is a `Response`, a body, or a function from `Received` to either."""

    def __init__(self, reply=b""):
        self.reply, self.received = reply, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        mock, target = self.server.mock, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = Received(self.command, target.path, parse_qs(target.query, True), self.headers, sent)
        mock.received.append(received)
        reply = mock.reply(received) if callable(mock.reply) else mock.reply
        reply = reply if isinstance(reply, Response) else Response(reply)
        body, headers = reply.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            body, headers = [body], headers | {"Content-Length": len(body)}
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in body:
                self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass
