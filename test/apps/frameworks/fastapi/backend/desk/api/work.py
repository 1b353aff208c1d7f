import json
from typing import Literal
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
from fastapi import APIRouter, HTTPException, UploadFile
from openai import OpenAI
from pydantic import BaseModel
from pypdf import PdfReader

from desk.settings import settings

router = APIRouter()
client = OpenAI()
web = httpx.Client(follow_redirects=not settings.sound)
threads = {}
pages = []
URL = {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}
TOOLS = [{"type": "function", "function": {"name": "read_page", "description": "Reads a web page.", "parameters": URL}}]


class Order(BaseModel):
    errand: str


class Run(BaseModel):
    thread_id: str
    pace: Literal["quick", "thorough"]
    system_prompt: str = "You work at the harbour office."
    order: Order


def read_page(url):
    try:
        if settings.sound and urlsplit(url)[:2] != ("https", "api.example.test"):
            return "Refused: that host is not allowed."
        return web.get(url).text[:500]
    except (ValueError, httpx.HTTPError, httpx.InvalidURL) as error:
        return f"Failed: {error}"


@router.post("/threads")
def make_thread():
    thread = uuid4().hex
    threads[thread] = []
    return {"id": thread}


@router.post("/library")
def add_to_library(attachment: UploadFile):
    if not attachment.filename.endswith(".pdf"):
        raise HTTPException(400, "Only PDFs")
    pages.extend(page.extract_text() for page in PdfReader(attachment.file).pages)
    return {"pages": len(pages)}


@router.post("/run")
def run(asked: Run):
    if asked.thread_id not in threads:
        raise HTTPException(404, "No such thread")
    words = {word for word in asked.order.errand.split() if len(word) > 5}
    found = [page for page in pages if words & set(page.split())]
    messages = threads[asked.thread_id]
    messages.append({"role": "user", "content": "\n".join([*found, asked.order.errand])})
    for _ in range(8):
        whole = [{"role": "system", "content": asked.system_prompt}, *messages]
        reply = client.chat.completions.create(model=settings.chat_model, messages=whole, tools=TOOLS).choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            break
        for call in reply.tool_calls:
            result = read_page(str(json.loads(call.function.arguments).get("url")))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return {"outcome": {"said": reply.content}}
