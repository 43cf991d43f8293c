"""A server on loopback, and visitors who speak to it over real websockets as a browser would."""

import asyncio
import contextlib
import json
import re
import socket
import subprocess
import sys
import time

import psutil
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

AsyncHTTPClient.configure(None, max_clients=200)
PATIENCE = 120


@contextlib.contextmanager
def running_server(wait=True):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = ["--classroom", "--address", "127.0.0.1", "--no-browser", "--port", str(port)]
    process = psutil.Popen(
        [sys.executable, "-m", "gibbs_lab", *arguments], stdout=subprocess.PIPE, text=True
    )
    try:
        next(
            line for line in process.stdout if line.startswith("Ready" if wait else "Gibbs Lab is")
        )
        yield process, port
    finally:
        process.terminate()
        process.wait()


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


class Visitor:
    def __init__(self, port):
        self.port, self.messages = port, 0
        self._text, self._found = None, None

    async def arrive(self, query):
        """Returns once the first plot has come."""
        address = f"127.0.0.1:{self.port}"
        page = await AsyncHTTPClient().fetch(f"http://{address}/?{query}", request_timeout=PATIENCE)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        self.socket = await websocket_connect(
            f"ws://{address}/ws", on_message_callback=self._read, subprotocols=["bokeh", token]
        )
        document = await self._answer('"roots"', self._send("PULL-DOC-REQ", {}))
        self.controls = re.search(
            r'"id":\s*"(p\d+)"[^{}]*\{[^{}]*"css_classes":\s*\["(?:side|row)"', document
        )[1]
        await self._answer("data-card", self._event("document_ready"))
        return self

    async def change(self, name, value):
        """The seconds until the page shows the finished picture for a new value."""
        start = time.perf_counter()
        wanted = re.compile(rf'\\"{name}\\": {value}[,}}].*\\"settled\\": true')
        await self._answer(wanted, self.ask({name: value}))
        return time.perf_counter() - start

    async def ask(self, changes):
        data = {"type": "map", "entries": list(changes.items())}
        await self._event("data_event", model={"id": self.controls}, data=data)

    def leave(self):
        self.socket.close()

    async def _answer(self, text, request):
        self._text, self._found = re.compile(text), asyncio.Future()
        await request
        return await asyncio.wait_for(self._found, PATIENCE)

    def _read(self, message):
        waiting = isinstance(message, str) and self._found and not self._found.done()
        if waiting and self._text.search(message):
            self._found.set_result(message)

    async def _send(self, kind, content):
        self.messages += 1
        for part in ({"msgid": str(self.messages), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _event(self, name, **values):
        event = {
            "type": "event",
            "name": name,
            "values": {"type": "map", "entries": list(values.items())},
        }
        message = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        await self._send("PATCH-DOC", {"events": [message]})
