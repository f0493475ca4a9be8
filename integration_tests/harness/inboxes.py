"""A webhook and a mail server on loopback, which keep what they are sent."""

import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


class Webhook(ThreadingHTTPServer):
    """A path in `refusing` answers 500, and one in `dripping` a byte a second without end."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received, self.refusing, self.dripping = [], set(), set()
        self.closing = threading.Event()

    def url(self, path):
        return f"json://127.0.0.1:{self.server_port}/{path}"

    def take(self):
        """(path, payload) for each message since this was last asked."""
        taken, self.received = self.received, []
        return sorted(taken, key=lambda one: one[0])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, server = self.path.strip("/"), self.server
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        while path in server.dripping and not server.closing.wait(1):
            self.wfile.write(b"H")
        if path not in server.refusing | server.dripping:
            server.received.append((path, payload))
        self.send_response(500 if path in server.refusing else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mailbox():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    box = Mailbox()
    box.url = f"mailto://127.0.0.1:{port}?from=dbt@shop.example&to=ana@shop.example"
    server = Controller(box, hostname="127.0.0.1", port=port)
    server.start()
    try:
        yield box
    finally:
        server.stop()
