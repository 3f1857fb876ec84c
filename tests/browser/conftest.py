from contextlib import ExitStack

import pytest

from tests.browser.driving import Driver


@pytest.fixture
def visit(browser, server):
    """Opens tabs. Afterwards, none may have had a console error or asked anything of another machine."""
    drivers = []

    def open_tab(address="", **options):
        url = address if address is None or "://" in address else server.url + address
        drivers.append(stack.enter_context(Driver(browser, url, **options)))
        return drivers[-1]

    with ExitStack() as stack:
        yield open_tab
    for driver in drivers:
        assert driver.errors == []
        assert [
            url for url in driver.requests if not url.startswith(("http://127.0.0.1", "data:", "blob:", "file:"))
        ] == []
