"""Puts this process under Cofferdam's capture."""

import sys

from . import children
from .harness import authority, settings


class AfterImport:
    """Patches a module when the app imports it, so that a process pays only for the modules that it uses."""

    def __init__(self, patches):
        self.patches = patches
        for name in list(patches):
            if name in sys.modules:
                patches[name](sys.modules[name])

    def find_spec(self, name, path=None, target=None):
        if name not in self.patches:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and hasattr(spec.loader, "exec_module"):
            execute = spec.loader.exec_module

            def execute_and_patch(module):
                execute(module)
                if module.__name__ == name:
                    self.patches[name](module)

            spec.loader.exec_module = execute_and_patch
        return spec


def trust_authority(ssl):
    """Reaches contexts that ignore the trust variables, such as those made from certifi's bundle."""

    def trusting(wrap):
        def wrapper(context, *args, **kwargs):
            if authority and not context.__dict__.get("_cofferdam_trusts"):
                context.load_verify_locations(cadata=authority)
                context._cofferdam_trusts = True
            return wrap(context, *args, **kwargs)

        return wrapper

    ssl.SSLContext.wrap_socket = trusting(ssl.SSLContext.wrap_socket)
    ssl.SSLContext.wrap_bio = trusting(ssl.SSLContext.wrap_bio)


def install():
    patches = {"ssl": trust_authority, "subprocess": children.hook_subprocess}
    children.hook_os()
    if "gate" in settings:
        from . import native, sockets

        sockets.hook()
        native.hook_extensions()
        children.hide_proxy()
        patches.update(uvloop=sockets.hook_uvloop, ctypes=native.hook_ctypes, cffi=native.hook_cffi)
        patches.update(syslog=native.hook_syslog)
    sys.meta_path.insert(0, AfterImport(patches))
