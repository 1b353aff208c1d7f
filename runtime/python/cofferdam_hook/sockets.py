"""Answers lookups inside the process, and diverts whatever is not for loopback to the harness's gate.

The patches are on _socket, on which both the socket module and gevent build.
"""

import _socket
import os
import sys
from functools import lru_cache

from .harness import settings, tell
from .loopback import dial, listen

RealSocket = _socket.socket
real_getaddrinfo = _socket.getaddrinfo
addresses = {}
names = {}
# The peer that each diverted socket believes it has, by descriptor and local port.
peers = {}


def literal(host):
    """The address that `host` spells, in any of the ways that the system accepts, or None for a name."""
    try:
        return real_getaddrinfo(host.encode(), None, 0, _socket.SOCK_STREAM, 0, _socket.AI_NUMERICHOST)[0][4][0]
    except OSError:
        return None


def resolve(host):
    """An address for `host`, or `host` itself where the system can answer without DNS."""
    if isinstance(host, (bytes, bytearray)):
        host = host.decode()
    if not isinstance(host, str) or host in ("", "localhost"):
        return host
    if host == "<broadcast>":
        return "255.255.255.255"
    name = (host if host.isascii() else host.encode("idna").decode()).lower()
    address = literal(name)
    if address:
        return host if "%" in host else address
    name = name[:-1] if name.endswith(".") else name
    if name in ("localhost", _socket.gethostname().lower()) or name.endswith(".localhost"):
        return "127.0.0.1"
    while name not in addresses:
        # Ordinary unicast space with no public service in it, which a check for private addresses lets through.
        address = "29." + ".".join(str(1 + byte % 254) for byte in os.urandom(3))
        if names.setdefault(address, name) == name:
            addresses[name] = address
    tell(kind="dns", host=name, address=addresses[name])
    return addresses[name]


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    if flags & _socket.AI_NUMERICHOST:
        return real_getaddrinfo(host, port, family, type, proto, flags)
    address = resolve(host)
    if address in names:
        flags &= ~_socket.AI_ADDRCONFIG
    return real_getaddrinfo(address, port, family, type, proto, flags)


def gethostbyname(host):
    return getaddrinfo(host or "0.0.0.0", None, _socket.AF_INET)[0][4][0]


def gethostbyname_ex(host):
    return host, [], [gethostbyname(host)]


def gethostbyaddr(host):
    address = resolve(host)
    return "localhost" if is_loopback(address) else names.get(address, address), [], [address]


def is_loopback(address):
    return address in ("", "localhost", "0.0.0.0", "::", "::1") or address.startswith(("127.", "::ffff:127."))


@lru_cache(maxsize=None)
def tell_tried_file(path):
    tell(kind="try-file", path=path)


def destination(sock, target):
    """The address and port that `target` means, if it is to be diverted."""
    if sock.family == _socket.AF_UNIX and isinstance(target, (str, bytes)):
        tell_tried_file(target if isinstance(target, str) else target.decode("latin1"))
    if sock.family not in (_socket.AF_INET, _socket.AF_INET6) or not isinstance(target, tuple) or len(target) < 2:
        return None
    address = resolve(target[0])
    if not isinstance(address, str):
        return None
    # A resolver on loopback passes questions on.
    if is_loopback(address) and (target[1] != 53 or not is_udp(sock)):
        tell(kind="try", protocol="udp" if is_udp(sock) else "tcp", port=target[1])
        return None
    return (address, *target[1:])


def is_udp(sock):
    return sock.type == _socket.SOCK_DGRAM


def name_of(address):
    return names.get(address.replace("::ffff:", ""), address)


def key_of(sock):
    return sock.fileno(), RealSocket.getsockname(sock)[1]


def gate_for(sock, peer):
    host = "127.0.0.1" if sock.family == _socket.AF_INET else "::ffff:127.0.0.1"
    if not is_udp(sock):
        return host, settings["gate"]["tcp"]
    if RealSocket.getsockname(sock)[1] == 0:
        RealSocket.bind(sock, (host, 0))
    peers[key_of(sock)] = peer
    tell(kind="udp", host=name_of(peer[0]), port=peer[1], **{"from": RealSocket.getsockname(sock)[1]})
    return host, settings["gate"]["udp"]


def as_peer(sock, address):
    diverted = isinstance(address, tuple) and address[1] in settings["gate"].values()
    return peers.get(key_of(sock), address) if diverted else address


def connect(sock, target):
    peer = destination(sock, target)
    if not peer:
        return dial(RealSocket.connect, sock, target)
    if is_udp(sock):
        return RealSocket.connect(sock, gate_for(sock, peer))
    # Loopback connects at once, so even a non-blocking socket can wait for it, and name its peer ahead of all else.
    timeout = RealSocket.gettimeout(sock)
    RealSocket.settimeout(sock, None)
    try:
        RealSocket.connect(sock, gate_for(sock, peer))
        RealSocket.sendall(sock, b"COFFERDAM %s %d\n" % (name_of(peer[0]).encode().hex().encode(), peer[1]))
        peers[key_of(sock)] = peer
    finally:
        RealSocket.settimeout(sock, timeout)


def connect_ex(sock, target):
    if not destination(sock, target):
        return dial(RealSocket.connect_ex, sock, target)
    try:
        connect(sock, target)
    except OSError as error:
        return error.errno
    return 0


def sendto(sock, *args):
    peer = args and destination(sock, args[-1])
    return RealSocket.sendto(sock, *args[:-1], gate_for(sock, peer)) if peer else RealSocket.sendto(sock, *args)


def sendmsg(sock, *args):
    peer = len(args) == 4 and destination(sock, args[3])
    return RealSocket.sendmsg(sock, *args[:3], gate_for(sock, peer)) if peer else RealSocket.sendmsg(sock, *args)


def recvfrom(sock, *args):
    data, address = RealSocket.recvfrom(sock, *args)
    return data, as_peer(sock, address)


def getpeername(sock):
    return as_peer(sock, RealSocket.getpeername(sock))


def hook():
    methods = {f.__name__: f for f in (connect, connect_ex, listen, sendto, sendmsg, recvfrom, getpeername)}
    functions = {f.__name__: f for f in (gethostbyname, gethostbyname_ex, gethostbyaddr)}
    vars(_socket).update(functions, getaddrinfo=getaddrinfo)
    _socket.socket = type("socket", (RealSocket,), {"__slots__": (), **methods})
    socket = sys.modules.get("socket")
    if socket:
        vars(socket).update(functions)
        for name, method in methods.items():
            setattr(socket.socket, name, method)


def hook_uvloop(uvloop):
    """uvloop, which uvicorn picks by itself, resolves and connects in C. asyncio's own loop goes through the hook."""
    import asyncio

    uvloop.Loop = uvloop.new_event_loop = asyncio.SelectorEventLoop
