"""Tells the harness of native code, whose sockets the hook cannot divert."""

import os
from importlib.machinery import ExtensionFileLoader

from .harness import tell


def hook_extensions():
    create = ExtensionFileLoader.create_module

    def create_told(loader, spec):
        module = create(loader, spec)
        # Python's own modules open sockets through _socket alone.
        if os.path.basename(os.path.dirname(loader.path)) != "lib-dynload":
            tell(kind="native", name=spec.name.partition(".")[0], path=loader.path)
        return module

    ExtensionFileLoader.create_module = create_told


def hook_syslog(syslog):
    """Of Python's own modules, this one writes to a socket by itself."""
    write = syslog.syslog

    def write_told(*args):
        tell(kind="try-file", path="/dev/log")
        return write(*args)

    syslog.syslog = write_told


def telling(load):
    def wrapper(self, name, *args, **kwargs):
        library = load(self, name, *args, **kwargs)
        if isinstance(name, (str, bytes, os.PathLike)):
            path = os.fsdecode(name)
            tell(kind="native", name=os.path.basename(path).partition(".")[0], path=path)
        return library

    return wrapper


def hook_ctypes(ctypes):
    ctypes.CDLL.__init__ = telling(ctypes.CDLL.__init__)


def hook_cffi(cffi):
    cffi.FFI.dlopen = telling(cffi.FFI.dlopen)
