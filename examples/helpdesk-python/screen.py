"""Keeps one `cofferdam screen` process, and asks it about each batch of retrieved articles."""

import json
import os
import shlex
import subprocess
import threading
from pathlib import Path

# Set COFFERDAM_COMMAND=cofferdam where it is installed. The default is the build beside this example.
COMMAND = shlex.split(os.environ.get("COFFERDAM_COMMAND", "")) or [
    "node",
    str(Path(__file__).resolve().parents[2] / "dist" / "cli.js"),
]


class Screen:
    def __init__(self):
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [*COMMAND, "screen"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def quarantined(self, articles: list) -> dict:
        """The reason for each article to hold back, by id. Raises if the screen fails, so nothing passes unread."""
        if not articles:
            return {}
        # One batch, as an instruction can be split across articles.
        batch = json.dumps([{"id": article.id, "text": article.text} for article in articles])
        with self._lock:
            if self._process.poll() is not None:
                self._start()
            print(batch, file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
        return {entry["id"]: entry["reason"] for entry in answer["quarantined"]}
