"""The server as a class or a department meets it, all on loopback."""

import asyncio
import os
import re
import shutil
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

PROJECT = Path(__file__).parents[2]


def test_a_restarted_server_brings_the_same_picture_back(page, start_server, lab_at, complaints):
    server = start_server("--classroom", "--address", "127.0.0.1")
    lab = lab_at(page, server.url).open()
    lab.type("Learning rate η", 0.8)
    picture = lab.settled("eta=0.8&").plots()
    server.stop()
    expect(page.locator("#offline")).to_be_visible()
    with page.expect_navigation():
        server.start()
    assert lab.settled().plots()["data"] == picture["data"]

    page.goto(f"{server.url}?join")
    expect(page.get_by_role("heading")).to_have_text(server.url)
    expect(page.locator("main svg")).to_be_visible()
    page.close()
    complaints[:] = [line for line in complaints if "ERR_CONNECTION_REFUSED" not in line]


def test_only_the_servers_own_pages_may_open_a_websocket(server):
    async def connect(origin):
        page = urllib.request.urlopen(server.url).read().decode()
        token = re.search(r'"token":\s*"([^"]+)"', page)[1]
        request = HTTPRequest(f"ws://127.0.0.1:{server.port}/ws", headers={"Origin": origin})
        socket = await websocket_connect(request, subprotocols=["bokeh", token])
        greeting = await socket.read_message()
        socket.close()
        return greeting

    # Playwright's event loop occupies this thread.
    with ThreadPoolExecutor(1) as apart:
        assert "ACK" in apart.submit(asyncio.run, connect(server.url.rstrip("/"))).result()
        with pytest.raises(HTTPClientError, match="403"):
            apart.submit(asyncio.run, connect("http://elsewhere.example")).result()


def test_panel_serve_works_too(start_server, page, lab_at):
    def command(port):
        local = ["--address", "127.0.0.1", "--allow-websocket-origin", f"127.0.0.1:{port}"]
        return [
            sys.executable,
            "-m",
            "panel",
            "serve",
            PROJECT / "app",
            "--port",
            str(port),
            *local,
        ]

    server = start_server(command=command)
    assert "update" in lab_at(page, f"{server.url}app").open().plots()
    page.close()


def test_the_documented_nginx_configuration_serves_the_lab(
    start_server, free_port, page, lab_at, tmp_path
):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed.")
    front = free_port()
    backends = [start_server("--origin", f"127.0.0.1:{front}") for _ in range(2)]
    site = (PROJECT / "docs" / "nginx.conf").read_text()
    site = site.replace("listen 80", f"listen 127.0.0.1:{front}")
    for documented, backend in zip((":5101;", ":5102;"), backends, strict=True):
        site = site.replace(documented, f":{backend.port};")
    folders = "".join(
        f"{kind}_temp_path {tmp_path};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {folders}\n{site} }}"
    )
    proxy = start_server(command=lambda _: [nginx, "-c", tmp_path / "nginx.conf"], port=front)
    lab = lab_at(page, proxy.url).open()
    lab.type("Learning rate η", 2)
    lab.settled("eta=2&")
    page.close()
