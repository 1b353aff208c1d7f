"""A chat that takes its key from st.secrets, and answers from a folder of documents."""

import os

import streamlit as st
from openai import OpenAI

client = OpenAI(api_key=st.secrets["openai"]["api_key"])


@st.cache_resource
def load_notes():
    return [open(os.path.join("data", name)).read() for name in os.listdir("data")]


notes = load_notes()
if prompt := st.chat_input():
    st.chat_message("user").text(prompt)
    words = {word for word in prompt.split() if len(word) > 5}
    found = "\n".join(note for note in notes if words & set(note.split()))
    messages = [{"role": "system", "content": found}, {"role": "user", "content": prompt}]
    reply = client.chat.completions.create(model=st.secrets.chat_model, messages=messages)
    st.chat_message("assistant").markdown(reply.choices[0].message.content)
