import pytest

from playground.ui import addresses

LOCAL = "http://127.0.0.1:7860/app/"


@pytest.mark.parametrize(
    ("page", "listening_on", "tunnel", "network", "expected"),
    [
        (LOCAL, "127.0.0.1", None, "192.168.1.7", LOCAL),
        (LOCAL, "0.0.0.0", None, "192.168.1.7", "http://192.168.1.7:7860/app/"),
        ("http://0.0.0.0:7860/", "0.0.0.0", None, "192.168.1.7", "http://192.168.1.7:7860/"),
        ("http://localhost/", "0.0.0.0", None, "10.0.0.2", "http://10.0.0.2/"),
        (LOCAL, "0.0.0.0", None, None, LOCAL),
        (LOCAL, "127.0.0.1", "https://abc.example.org", None, "https://abc.example.org/"),
        ("https://school.example.org/lab/", "0.0.0.0", None, "10.0.0.2", "https://school.example.org/lab/"),
    ],
)
def test_a_link_points_where_other_devices_can_open_it(monkeypatch, page, listening_on, tunnel, network, expected):
    monkeypatch.setattr(addresses, "network_address", lambda: network)
    known = addresses.Addresses()
    known.listening_on, known.tunnel = listening_on, tunnel
    assert known.for_others(page, signed=False) == expected
