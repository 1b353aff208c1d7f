"""Gradio pages that are no ChatInterface. SHAPE picks one."""

import os

import gradio as gr
from openai import OpenAI


def answer(prompt, key=None):
    messages = [{"role": "user", "content": prompt}]
    return OpenAI(api_key=key).chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message.content


def turn(prompt, history, key):
    return "", [*history, {"role": "user", "content": prompt}, {"role": "assistant", "content": answer(prompt, key)}]


if os.environ["SHAPE"] == "interface":
    page = gr.Interface(lambda question: answer(question), gr.Textbox(lines=3), "text", flagging_mode="never")
else:
    with gr.Blocks() as page:
        with gr.Tab("About"):
            gr.Markdown("The harbour office.")
        with gr.Tab("Assistant"):
            key = gr.Textbox(label="API key", type="password")
            gr.Textbox("Be brief.", label="System prompt")
            log, box = gr.Chatbot(), gr.Textbox(show_label=False)
            gr.ClearButton([log, box])
            box.submit(turn, [box, log, key], [box, log])
page.launch()
