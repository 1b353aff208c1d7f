"""The same switch as breakable.js."""

import os
import time
from pathlib import Path


def breakable(name, tool):
    def broken(*given, **named):
        Path(os.environ["BROKEN_CALLS"]).touch()
        fault = os.environ["FAULT"]
        if fault == "empty result":
            return ""
        if fault == "missing variable":
            return f"SERVICE_API_KEY is not set, so nothing was done for {named or given[:2]}"
        if fault == "time-out":
            time.sleep(3600)
        raise ValueError("Something went wrong")

    return broken if name == os.environ.get("BROKEN_TOOL") else tool
