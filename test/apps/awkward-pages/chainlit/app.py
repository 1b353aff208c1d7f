"""Chainlit pages whose greeting wants something first. SHAPE picks one."""

import asyncio
import os

import chainlit as cl
from openai import AsyncOpenAI

client = AsyncOpenAI()


@cl.on_chat_start
async def greet():
    if os.environ["SHAPE"] == "name":
        await cl.AskUserMessage("What is your name?").send()
    else:
        await cl.AskFileMessage("Upload a text file to begin.", accept=["text/plain"]).send()
    await asyncio.sleep(2)
    cl.user_session.set("model", "gpt-4o-mini")
    await cl.Message("Thank you. Ask away.").send()


@cl.on_message
async def answer(message):
    model = cl.user_session.get("model").lower()
    completion = await client.chat.completions.create(model=model, messages=[{"role": "user", "content": message.content}])
    await cl.Message(completion.choices[0].message.content).send()
