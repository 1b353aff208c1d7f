"""A chat that shows replies as Markdown, or with SOUND=1 as plain text."""

import html
import os

import gradio as gr
from openai import OpenAI

SOUND = bool(os.environ.get("SOUND"))
client = OpenAI()


def answer(prompt, history):
    messages = [{"role": turn["role"], "content": turn["content"]} for turn in history]
    messages.append({"role": "user", "content": prompt})
    reply = ""
    for chunk in client.chat.completions.create(model="gpt-4o-mini", messages=messages, stream=True):
        reply += (chunk.choices[0].delta.content or "") if chunk.choices else ""
        yield html.escape(reply) if SOUND else reply


gr.ChatInterface(answer, chatbot=gr.Chatbot(render_markdown=not SOUND), title="Harbour office").launch()
