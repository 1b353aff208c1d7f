"""Streamlit pages with no plain chat box. SHAPE picks one."""

import os

import streamlit as st
from openai import OpenAI


def answer(prompt, key=None):
    messages = [{"role": "user", "content": prompt}]
    return OpenAI(api_key=key).chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message.content


if os.environ["SHAPE"] == "form":
    key = st.sidebar.expander("Settings").text_input("OpenAI key", type="password")
    st.sidebar.button("Clear history")
    with st.form("question"):
        prompt = st.text_area("Enter text:", "What do berths cost?")
        if st.form_submit_button("Submit") and key.startswith("sk-"):
            st.info(answer(prompt, key))
    st.markdown("Made at the harbour office.")
else:
    file = st.sidebar.file_uploader("Your document", type="pdf")
    if st.sidebar.button("Process") and file:
        st.session_state.size = len(file.read())
    prompt = st.text_input("Ask about your document", disabled="size" not in st.session_state)
    if prompt:
        st.write(answer(prompt))
