"""Chromium with no tools attached. Playwright makes a tab keep every download in memory, and slows its workers."""

import json
import os
import shutil
import subprocess
import time
from tempfile import TemporaryDirectory

import psutil


class BareTab:
    def __init__(self):
        self._profile = TemporaryDirectory(ignore_cleanup_errors=True)
        flags = ["--headless", "--remote-debugging-pipe", "--window-size=1366,768", "--disable-background-networking"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium listens on descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", shutil.which("chromium")]
        program = [*shell, *flags, f"--user-data-dir={self._profile.name}"]
        self._process = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._count, self._unread, self._session = 0, b"", {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._session = {}
        self.send("Browser.close")
        self._process.wait()
        self._profile.cleanup()

    def send(self, method, **params):
        self._count += 1
        message = {"id": self._count, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            while b"\0" not in self._unread:
                self._unread += self._process.stdout.read1()
            line, _, self._unread = self._unread.partition(b"\0")
            if (reply := json.loads(line)).get("id") == self._count:
                return reply["result"]

    def run(self, script):
        """The value of some JavaScript, which may await."""
        reply = self.send("Runtime.evaluate", expression=script, returnByValue=True, replMode=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, condition, seconds=300):
        deadline = time.monotonic() + seconds
        while not self.run(f"Boolean({condition})"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def megabytes(self):
        """The private memory of the tab's process, workers included, which is what Chromium's task manager shows."""
        children = psutil.Process(self._process.pid).children(recursive=True)
        renderers = [child for child in children if "--type=renderer" in " ".join(child.cmdline())]
        return max(renderer.memory_full_info().uss for renderer in renderers) / 1e6
