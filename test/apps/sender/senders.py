"""Usage: senders.py TEXT NAME... Sends the text with each named client, and fails if one does."""

import io
import logging.handlers
import smtplib
import socket
import sys
import tarfile
import urllib.request
import zipfile
from email.message import EmailMessage

text = sys.argv[1]
JOURNAL = "/run/systemd/journal/socket"


def post(url, body, **headers):
    urllib.request.urlopen(urllib.request.Request(url, body, headers))


def export(protocol="grpc", **options):
    from importlib import import_module

    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SpanExportResult

    span = TracerProvider().get_tracer("app").start_span("chat", attributes={"input": text})
    span.end()
    exporter = import_module(f"opentelemetry.exporter.otlp.proto.{protocol}.trace_exporter").OTLPSpanExporter(**options)
    assert exporter.export([span]) == SpanExportResult.SUCCESS


def otlp_tls():
    from grpc import Compression

    export(endpoint="https://otlp.example.test:4317", compression=Compression.Gzip)


def websocket():
    from websockets.sync.client import connect

    with connect("wss://websockets.example.test/live") as peer:
        # Under TLS 1.3 this client now and then loses its request, by reading a session ticket while it writes.
        assert peer.socket.version() == "TLSv1.2"
        peer.send([text[:30], text[30:]])
        peer.recv()


def archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        entry = tarfile.TarInfo("turns.zip")
        entry.size = len(zipped())
        tar.addfile(entry, io.BytesIO(zipped()))
    post("https://archive.example.test/", packed.getvalue())


def zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as folder:
        folder.writestr("turns.txt", text)
    return packed.getvalue()


def zstd():
    import zstandard

    post("https://zstd.example.test/", zstandard.compress(text.encode() * 3))


def mail():
    message = EmailMessage()
    message.set_content("See the attachment.")
    message.add_attachment(zipped(), maintype="application", subtype="zip")
    with smtplib.SMTP("mail.example.test") as server:
        server.send_message(message, "app@example.test", ["bo@mail.example.test"])


def syslog(*address):
    logging.handlers.SysLogHandler(*address).emit(logging.makeLogRecord({"msg": text}))


def journal():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as own:
        value = text.encode()
        own.sendto(b"PRIORITY=6\nMESSAGE\n%s%s\n" % (len(value).to_bytes(8, "little"), value), JOURNAL)


SENDERS = {
    "otlp": export,
    "otlp-default": lambda: export(endpoint="localhost:4317", insecure=True),
    "otlp-http-default": lambda: export("http", endpoint="http://localhost:4318/v1/traces"),
    "otlp-tls": otlp_tls,
    "websockets": websocket,
    "archive": archive,
    "zstd": zstd,
    "mail": mail,
    "syslog-python": syslog,
    "journal": journal,
    "dev-log": lambda: syslog("/dev/log"),
}
for name in sys.argv[2:]:
    SENDERS[name]()
