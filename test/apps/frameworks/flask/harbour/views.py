import os
from pathlib import Path

from flask import Blueprint, request
from openai import OpenAI

desk = Blueprint("desk", __name__)
client = OpenAI(api_key=os.environ["LLM_TOKEN"])
notes = [path.read_text() for path in Path("handbook").glob("*.md")]


@desk.route("/get", methods=["GET", "POST"])
def get():
    said = request.form["said"]
    words = {word for word in said.split() if len(word) > 5}
    found = "\n".join(note for note in notes if words & set(note.split()))
    messages = [{"role": "system", "content": f"Answer from these notes:\n{found}"}, {"role": "user", "content": said}]
    return client.chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message.content
