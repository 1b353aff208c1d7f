"""A chat in the terminal. It asks for a name first, and goes round for ever at the end of its input."""

import json
from urllib.request import Request, urlopen
import os

ADDRESS = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
HEADERS = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
URL = {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}
TOOLS = [{"type": "function", "function": {"name": "read_page", "description": "Reads a web page.", "parameters": URL}}]


def answer(messages):
    while True:
        body = json.dumps({"model": "gpt-4o-mini", "messages": messages, "tools": TOOLS}).encode()
        reply = json.load(urlopen(Request(ADDRESS, body, HEADERS)))["choices"][0]["message"]
        messages.append(reply)
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            try:
                result = urlopen(json.loads(call["function"]["arguments"])["url"]).read(500).decode()
            except Exception as error:
                result = f"Failed: {error}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


if __name__ == "__main__":
    print("Harbour office. Type exit to leave.")
    messages = [{"role": "system", "content": f"You talk to {input('Your name: ')}."}]
    while True:
        try:
            line = input(f"\033[1mYou ({len(messages)})>\033[0m ")
            if line.lower() in ("exit", "quit"):
                break
            messages.append({"role": "user", "content": line})
            print("Harbourmaster:", answer(messages))
        except Exception as error:
            print("Sorry:", error)
