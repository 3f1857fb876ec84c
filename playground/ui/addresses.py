"""Where a shared link should point, so that other devices can open it."""

import os
import socket
from urllib.parse import urlsplit

from playground.formats.links import hub_page, is_loopback


class Addresses:
    def __init__(self) -> None:
        self.tunnel: str | None = None
        self.listening_on = "127.0.0.1"

    def for_others(self, page: str, signed: bool) -> str:
        """`page` is the address that the visitor sees. The Hub signs it in a private Space's frame."""
        if signed and (space := os.environ.get("SPACE_ID")):
            return hub_page(space)
        if host := os.environ.get("SPACE_HOST"):
            return f"https://{host.split(',')[0].strip()}/"
        if not is_loopback(page):
            return page
        if self.tunnel:
            return self.tunnel.rstrip("/") + "/"
        if self.listening_on == "0.0.0.0" and (host := network_address()):
            parts = urlsplit(page)
            return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()
        return page


def network_address() -> str | None:
    """This machine's address on its local network, if it is on one."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            # Choosing a route sends nothing, and this address is set aside for examples.
            probe.connect(("192.0.2.1", 9))
        except OSError:
            return None
        return str(probe.getsockname()[0])
