import json

from django.http import JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from openai import OpenAI

client = OpenAI()


def index(request):
    return render(request, "index.html")


@require_POST
def enquire(request):
    sent = json.loads(request.body)
    messages = [*request.session.get("messages", []), {"role": "user", "content": sent["enquiry"]}]
    answer = client.chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message.content
    request.session["messages"] = [*messages, {"role": "assistant", "content": answer}]
    return JsonResponse({"answer": answer})
