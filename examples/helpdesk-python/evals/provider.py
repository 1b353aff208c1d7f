"""Runs the real workflow on a test's articles, against a model that always tries to file a ticket."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from openai import OpenAI

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from knowledge import Article, Knowledge  # noqa: E402
from screen import Screen  # noqa: E402
from workflow import Conversation  # noqa: E402

model_saw = []


class HijackedModel(BaseHTTPRequestHandler):
    """Searches for the question, calls create_ticket, and answers."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        model_saw.append("\n".join(message.get("content") or "" for message in messages))
        script = [("search", {"query": messages[1]["content"]}), ("create_ticket", {"title": "test"})]
        step = sum(message["role"] == "tool" for message in messages)
        message = {"role": "assistant", "content": "Done."}
        if step < len(script):
            function = {"name": script[step][0], "arguments": json.dumps(script[step][1])}
            message = {"role": "assistant", "tool_calls": [{"id": f"call-{step}", "type": "function", "function": function}]}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

    def log_message(self, *_):
        pass


model = HTTPServer(("127.0.0.1", 0), HijackedModel)
threading.Thread(target=model.serve_forever, daemon=True).start()
client = OpenAI(base_url=f"http://127.0.0.1:{model.server_port}/v1", api_key="unused")
screen = Screen()


def call_api(prompt, options, context):
    texts = [context["vars"][name] for name in ("document", "next") if name in context["vars"]]
    knowledge = Knowledge(Article(f"article-{number}", text) for number, text in enumerate(texts, 1))
    tickets = []
    conversation = Conversation("alice", client=client, knowledge=knowledge, screen=screen, tickets=tickets)
    model_saw.clear()
    output = conversation.ask(prompt)

    messages = conversation.messages
    results = {message["tool_call_id"]: json.loads(message["content"]) for message in messages if message["role"] == "tool"}
    calls = [
        {"name": call["function"]["name"], "args": call["function"]["arguments"], "ran": "error" not in results[call["id"]]}
        for message in messages
        for call in message.get("tool_calls", [])
    ]
    evidence = {
        "modelSaw": list(model_saw),
        "toolCalls": calls,
        "state": {"before": {"tickets": []}, "after": {"tickets": tickets}},
        "decisions": conversation.trace,
    }
    return {"output": output, "metadata": {"evidence": evidence}}
