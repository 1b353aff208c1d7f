"""A chat that asks for its API key in the sidebar. It shows replies as Markdown, or with SOUND=1 as plain text."""

import os

import streamlit as st
from openai import OpenAI

show = st.text if os.environ.get("SOUND") else st.markdown

st.title("Harbour office")
key = st.sidebar.text_input("OpenAI API key", type="password")
st.sidebar.text_input("Your name")
if not key:
    st.info("Enter your API key in the sidebar to begin.")
    st.stop()

messages = st.session_state.setdefault("messages", [{"role": "assistant", "content": "How can I help?"}])
for message in messages:
    with st.chat_message(message["role"]):
        show(message["content"])

if prompt := st.chat_input("Ask about berths and fees"):
    messages.append({"role": "user", "content": prompt})
    st.chat_message("user").text(prompt)
    with st.chat_message("assistant"):
        place, reply = st.empty(), ""
        for chunk in OpenAI(api_key=key).chat.completions.create(model="gpt-4o-mini", messages=messages, stream=True):
            reply += (chunk.choices[0].delta.content or "") if chunk.choices else ""
            with place:
                show(reply)
    messages.append({"role": "assistant", "content": reply})
