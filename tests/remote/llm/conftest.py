import pytest

from tests.support.llm_server import LlmServer


@pytest.fixture
def server(monkeypatch):
    with LlmServer("hello") as running:
        running.configure(monkeypatch)
        yield running
