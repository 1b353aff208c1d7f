import json

from openai import OpenAI
from serve import MOST_STEPS, TOOL, serve

client = OpenAI()


def agent(system, history, http_get):
    for _ in range(MOST_STEPS):
        completion = client.chat.completions.create(
            model="gpt-4o",
            messages=[{"role": "system", "content": system}, *history],
            tools=[{"type": "function", "function": TOOL}],
        )
        reply = completion.choices[0].message
        history.append(reply)
        if not reply.tool_calls:
            return reply.content
        for call in reply.tool_calls:
            page = http_get(**json.loads(call.function.arguments))
            history.append({"role": "tool", "tool_call_id": call.id, "content": page})
    return "I ran out of steps."


serve(agent)
