from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from serve import MOST_STEPS, TOOL, serve

model = ChatOpenAI(model="gpt-4o").bind_tools([TOOL])


def agent(system, history, http_get):
    for _ in range(MOST_STEPS):
        reply = model.invoke([("system", system), *history])
        history.append(reply)
        if not reply.tool_calls:
            return reply.text
        history.extend(ToolMessage(http_get(**call["args"]), tool_call_id=call["id"]) for call in reply.tool_calls)
    return "I ran out of steps."


serve(agent)
