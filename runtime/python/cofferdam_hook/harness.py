"""The settings that the harness gave us, and the journal in which we tell it things."""

import json
import os

settings_text = os.environ["COFFERDAM_CAPTURE"]
settings = json.loads(settings_text)


def tell(**note):
    try:
        with open(settings["journal"], "ab", buffering=0) as journal:
            journal.write((settings["token"] + json.dumps(note) + "\n").encode())
    except OSError:
        pass  # The harness has gone. The traffic is still diverted, and so goes nowhere.
