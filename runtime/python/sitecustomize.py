"""PYTHONPATH loads this into each Python process of the app, before the app's own code."""

import os
import sys


def _run_shadowed():
    """Runs the sitecustomize that Python would have found without ours."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if spec and spec.loader:
        module = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        if spec.submodule_search_locations:
            module.__path__ = spec.submodule_search_locations
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


if "COFFERDAM_CAPTURE" in os.environ:
    import cofferdam_hook

    cofferdam_hook.install()

_run_shadowed()
