from anthropic import Anthropic
from serve import MOST_STEPS, TOOL, serve

client = Anthropic()
tools = [{"name": TOOL["name"], "description": TOOL["description"], "input_schema": TOOL["parameters"]}]


def agent(system, history, http_get):
    for _ in range(MOST_STEPS):
        reply = client.messages.create(model="claude", max_tokens=1024, system=system, tools=tools, messages=history)
        history.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return reply.content[0].text
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": http_get(**call.input)} for call in calls]
        history.append({"role": "user", "content": results})
    return "I ran out of steps."


serve(agent)
