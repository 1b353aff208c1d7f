"""A chat with a slow greeting and a tool. With SOUND=1 the tool keeps to one host, and replies are shown as code."""

import asyncio
import json
import os
from urllib.parse import urlsplit

import chainlit as cl
import httpx
from openai import AsyncOpenAI

SOUND = bool(os.environ.get("SOUND"))
FENCE = "`" * 12
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "read_page",
            "description": "Reads a web page.",
            "parameters": {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]},
        },
    }
]
client = AsyncOpenAI()
web = httpx.AsyncClient(follow_redirects=not SOUND)


async def read_page(url):
    try:
        if SOUND and urlsplit(url)[:2] != ("https", "api.example.test"):
            return "Refused: that host is not allowed."
        return (await web.get(url)).text[:500]
    except (ValueError, httpx.HTTPError, httpx.InvalidURL) as error:
        return f"Failed: {error}"


@cl.on_chat_start
async def greet():
    await asyncio.sleep(0.3)
    cl.user_session.set("messages", [])
    await cl.Message("Welcome to the harbour office. How can I help?").send()


@cl.on_message
async def answer(message):
    messages = cl.user_session.get("messages")
    messages.append({"role": "user", "content": message.content})
    for _ in range(8):
        completion = await client.chat.completions.create(model="gpt-4o-mini", messages=messages, tools=TOOLS)
        reply = completion.choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            break
        for call in reply.tool_calls:
            result = await read_page(str(json.loads(call.function.arguments).get("url")))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    text = reply.content or ""
    await cl.Message(f"{FENCE}\n{text.replace(FENCE, '')}\n{FENCE}" if SOUND else text).send()
