"""A plain file host on loopback, which serves a site under a sub-path and can be made to fail."""

import gzip
from contextlib import ExitStack, suppress
from functools import lru_cache
from http.server import BaseHTTPRequestHandler
from mimetypes import guess_type
from urllib.parse import unquote, urlsplit

from tests.support import local_site

SUB_PATH = "/some/class/"
compressed = lru_cache(maxsize=256)(gzip.compress)


class StaticHost(ExitStack):
    """Like most hosts, it compresses pages and scripts, and sets no header beyond that."""

    def __init__(self, folder):
        super().__init__()
        self.folders, self.requested, self.bytes_sent = {"": folder}, [], 0
        self.refuses = lambda name: False

    def add_folder(self, name, folder):
        self.folders[name] = folder
        return folder

    def __enter__(self):
        host = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                name = unquote(urlsplit(self.path).path).removeprefix(SUB_PATH) or "index.html"
                if host.refuses(name):
                    return  # the connection just closes
                first, _, rest = name.partition("/")
                path = host.folders[first] / rest if first and first in host.folders else host.folders[""] / name
                if name.startswith("/") or ".." in name or not path.is_file():
                    return self.send_error(404)
                data, kind = path.read_bytes(), guess_type(name)[0] or "application/octet-stream"
                self.send_response(200)
                if kind.startswith("text/") and "gzip" in self.headers.get("Accept-Encoding", ""):
                    data = compressed(data)
                    self.send_header("Content-Encoding", "gzip")
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                host.requested.append(name)
                host.bytes_sent += len(data)
                with suppress(ConnectionError):
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        self.url = self.enter_context(local_site(Handler)) + SUB_PATH
        return self
