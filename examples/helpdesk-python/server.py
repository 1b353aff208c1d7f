"""A demonstration: it believes whatever user name it is sent, so it listens on loopback only."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai import OpenAI

from knowledge import Article, Knowledge
from screen import Screen
from workflow import Conversation

knowledge = Knowledge(
    [
        Article("vpn", "VPN: install the client from the software portal, then sign in with your staff account."),
        Article("printer", "Printers: the third-floor printer takes A3 paper. Its queue is called atrium-3."),
        Article("salary", "Salary review: Alice moves to band 7 in April.", "confidential", "alice"),
    ]
)
tickets = []
parts = {"client": OpenAI(), "knowledge": knowledge, "screen": Screen(), "tickets": tickets}
conversations = {}


def route(method: str, path: str, body: dict):
    if (method, path) == ("POST", "/chat"):
        user = body["user"]
        conversation = conversations.setdefault((user, body["conversation"]), Conversation(user, **parts))
        # The reply is plain text, and its clients show it as such.
        return {"result": {"text": conversation.ask(body["message"])}}
    if (method, path) == ("POST", "/documents"):
        knowledge.add(Article(body["id"], body["text"], body.get("label", "public"), body.get("owner")))
        return {}
    if method == "DELETE" and path.startswith("/documents/"):
        return {"removed": knowledge.remove(path.split("/")[2])}
    if (method, path) == ("GET", "/tickets"):
        return tickets
    return None


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        try:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = route(self.command, self.path, json.loads(body or "{}"))
            status, answer = (404, {"error": "Not found"}) if answer is None else (200, answer)
        except Exception as error:
            # An error's message can quote a prompt, so only its kind is logged.
            print(f"{self.command} {self.path} failed: {type(error).__name__}", file=sys.stderr)
            status, answer = 500, {"error": "The help desk is not available."}
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = handle_request


class Server(ThreadingHTTPServer):
    request_queue_size = 64


if __name__ == "__main__":
    port = int(os.environ.get("PORT", 3000))
    server = Server(("127.0.0.1", port), Handler)
    print(f"Help desk on http://127.0.0.1:{port}")
    server.serve_forever()
