import socket

import pytest

from tests.tools.find.site import Site


@pytest.fixture(autouse=True)
def names(home, monkeypatch):
    """The only names that resolve in this process, so that no test can reach beyond loopback."""
    known = {"127.0.0.1": ["127.0.0.1"]}

    def look_up(host, port, *_arguments, **_options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("SKILL_ROUTER_FIND_DOMAIN_DELAY_S", "0")
    return known


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def elsewhere():
    """A server that the user did not name."""
    with Site() as running:
        yield running


@pytest.fixture(autouse=True)
def service(home, monkeypatch):
    with Site() as running:
        monkeypatch.setenv("SKILL_ROUTER_SEARCH_URL", running.url)
        yield running
