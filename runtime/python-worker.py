"""Calls the user's Python functions for `cofferdam eval`: one JSON request a line in, one reply a line out."""

import json
import os
import sys

REPLY = b"\x1ecofferdam "

modules = {}
loop = None


def load(path):
    if path not in modules:
        import importlib.util

        folder, filename = os.path.split(path)
        if folder not in sys.path:
            sys.path.insert(0, folder)
        name = os.path.splitext(filename)[0]
        known = sys.modules.get(name)
        if getattr(known, "__file__", None) == path:
            return known
        spec = importlib.util.spec_from_file_location(name if known is None else f"{name}_{len(modules)}", path)
        module = importlib.util.module_from_spec(spec)
        # Dataclasses and pickle look a module up by its name.
        sys.modules[spec.name] = module
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[spec.name]
            raise
        modules[path] = module
    return modules[path]


def find(request):
    if "body" in request:
        scope = {"json": json}
        body = "".join(f"    {line}\n" for line in request["body"].split("\n"))
        exec(compile(f"def main(output, context):\n{body}", "<assertion>", "exec"), scope)
        return scope["main"]
    found = load(request["file"])
    for part in request["name"].split("."):
        found = getattr(found, part)
    return found


def call(request):
    global loop
    result = find(request)(*request["args"])
    if hasattr(result, "__await__"):
        import asyncio

        # One loop for all calls, because clients made in one call are bound to it.
        loop = loop or asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        result = loop.run_until_complete(result)
    return result


def plain(value):
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    for method in ("model_dump", "tolist", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"the result holds a {type(value).__name__}, which JSON cannot carry")


def explain(error):
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{type(error).__name__}: {error}\n{''.join(traceback.format_list(frames))}".strip()


def main():
    # The user's code gets no input, and whatever it prints goes to stderr, so that it cannot disturb the replies.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    replies.write(b"\n")
    encode = json.JSONEncoder(default=plain, allow_nan=False).encode
    for line in requests:
        try:
            reply = encode({"result": call(json.loads(line))})
        except BaseException as error:
            reply = encode({"error": explain(error)})
        replies.write(REPLY + reply.encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
