"""Firefox and WebKit behind the same few methods: Debian's programs where they are installed, else Playwright's."""

import base64
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.browser.driving import LAPTOP
from tests.support import local_site

PATIENCE = 120
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's name for an element's id
KEYS = {"End": "\ue010", "Escape": "\ue00c"}
FIREFOX_PREFERENCES = {
    # Without names Firefox can find none of its services. The rest keep it from trying.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# The errors are kept in storage so that they outlast a reload.
ERROR_LISTENER = b"""<script>{
  const note = (error) => sessionStorage.setItem("errors", `${sessionStorage.getItem("errors")}${error}\\n`);
  sessionStorage.setItem("errors", sessionStorage.getItem("errors") ?? "");
  addEventListener("error", ({ message, target }) => {
    // Firefox fails Gradio's preload of a module that it has already. A module that is really missing fails again.
    if (target.rel !== "modulepreload") note(message ?? `could not load ${target.src ?? target.href}`);
  }, true);
  addEventListener("unhandledrejection", ({ reason }) => note(reason));
  console.error = (...parts) => note(parts.join(" "));
}</script>"""


def wait_for(condition, what):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return value


@contextmanager
def with_error_listener(home):
    """The page at another address, where its page notes script errors from its first line on.

    WebDriver runs scripts only in a page that has loaded, and an automated WebKit prints no console.
    """

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            del self.headers["Accept-Encoding"]
            connection = http.client.HTTPConnection("127.0.0.1", urlsplit(home).port)
            # Either end may hang up in the middle of a stream.
            with closing(connection), suppress(ConnectionError, http.client.IncompleteRead):
                connection.request(self.command, self.path, body, dict(self.headers))
                response = connection.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in ("content-length", "transfer-encoding"):
                        self.send_header(name, value)
                self.end_headers()
                if response.headers.get_content_type() == "text/html":
                    self.wfile.write(response.read().replace(b"<head>", b"<head>" + ERROR_LISTENER, 1))
                while part := response.read1():
                    self.wfile.write(part)

        do_GET = do_POST = relay

    with local_site(Relay) as address:
        yield address + urlsplit(home).path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def listening(program, port, log, **environment):
    """Runs a program whose files all go beside its log. Afterwards, ends it and whatever it started."""
    environment = os.environ | {"HOME": str(log.parent), "TMPDIR": str(log.parent)} | environment
    with log.open("w") as output:
        process = subprocess.Popen(program, env=environment, stdout=output, stderr=output, start_new_session=True)

    def answers():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(answers, f"{program[0]} to listen")
        yield
    finally:
        # Not SIGKILL, which would leave the X server's lock file behind.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE)


class WebDriverTab:
    """Each command has two names: Marionette's, and its path in WebDriver over HTTP."""

    def __init__(self, send):
        self.send = send

    def fit_laptop(self):
        frame_width, frame_height = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
        width, height = LAPTOP["width"] + frame_width, LAPTOP["height"] + frame_height
        self.send("SetWindowRect", "POST /window/rect", width=width, height=height)
        return self

    def goto(self, url):
        self.send("Navigate", "POST /url", url=url)

    def reload(self):
        self.send("Refresh", "POST /refresh")

    def evaluate(self, expression):
        return self.send("ExecuteScript", "POST /execute/sync", script=f"return ({expression})", args=[])

    def find(self, selector):
        return self.send("FindElement", "POST /element", using="css selector", value=selector)[ELEMENT]

    def click(self, selector):
        self.send("ElementClick", "POST /element/{id}/click", id=self.find(selector))

    def press(self, selector, key):
        self.send("ElementSendKeys", "POST /element/{id}/value", id=self.find(selector), text=KEYS[key])

    def screenshot(self):
        return base64.b64decode(self.send("TakeScreenshot", "GET /screenshot", full=False))


@contextmanager
def debian_firefox(folder):
    port, log = free_port(), folder / "firefox.log"
    preferences = FIREFOX_PREFERENCES | {"marionette.port": port}
    (folder / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    )
    program = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder]
    with (
        listening(program, port, log, MOZ_REMOTE_SETTINGS_DEVTOOLS="1"),  # or it ignores services.settings.server
        socket.create_connection(("127.0.0.1", port), timeout=PATIENCE) as connection,
        connection.makefile("rb") as replies,
    ):
        # Marionette, Firefox's own WebDriver, speaks in messages of the form "length:JSON".
        def receive():
            length = b""
            while (byte := replies.read(1)).isdigit():
                length += byte
            assert length, f"Firefox hung up: {log.read_text()}"
            return json.loads(replies.read(int(length)))

        def send(name, _route=None, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{name}", parameters])
            connection.sendall(f"{len(message)}:{message}".encode())
            _, _, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # its greeting
        send("NewSession")
        yield WebDriverTab(send).fit_laptop()


@contextmanager
def debian_webkit(folder):
    port, log = free_port(), folder / "webkit.log"
    screen = "--server-args=-screen 0 1600x1000x24"
    program = ["xvfb-run", "-a", screen, "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    options = {"binary": str(max(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))), "args": ["--automation"]}

    def request(method, path, body):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            connection.request(method, path, json.dumps(body) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def send(_name, route, **parameters):
        method, path = route.format(**parameters).split()
        return request(method, f"/session/{session['sessionId']}{path}", parameters)

    with listening(program, port, log, GDK_BACKEND="x11"):
        session = request("POST", "/session", {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": options}}})
        yield WebDriverTab(send).fit_laptop()


@contextmanager
def playwrights(name):
    # A thread has room for one Playwright, and the tests' thread may have Chromium's already.
    with ThreadPoolExecutor(1) as thread:

        def call(function, *arguments):
            return thread.submit(function, *arguments).result()

        playwright = call(lambda: sync_playwright().start())
        try:
            page = call(lambda: playwright[name].launch().new_page(viewport=LAPTOP))
            methods = ("goto", "reload", "evaluate", "click", "press", "screenshot")
            yield SimpleNamespace(**{method: partial(call, getattr(page, method)) for method in methods})
        finally:
            call(playwright.stop)


def firefox(folder):
    return debian_firefox(folder) if shutil.which("firefox-esr") else playwrights("firefox")


def webkit(folder):
    installed = shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")
    return debian_webkit(folder) if installed else playwrights("webkit")
