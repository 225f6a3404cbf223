import http.server
import json
import threading
from functools import partial
from types import SimpleNamespace

import pytest

from skill_router.cli.main import main
from tests.tools.add.sources import fill, skill_text

MANIFEST = """\
skills:
  db: {depends_on: [base], aliases: [database]}
tasks:
  shop:
    description: An online shop
    triggers: [open a webshop]
    skills: [db, web]
categories:
  all: {tasks: [shop], skills: [base, db, web]}
fallback_task: shop
"""


@pytest.fixture
def run(capsys):
    """The command, in this process because that is quicker."""

    def run(*arguments, status=0):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "unexpected" not in err
        assert code == status, out + err
        return json.loads(out) if "--json" in arguments else out + err

    return run


@pytest.fixture
def source(tmp_path):
    files = {f"skills/{name}/SKILL.md": skill_text(name) for name in ("base", "db", "web")}
    extras = {"skills/manifest.yaml": MANIFEST, "skills/db/notes/tuning.md": "Vacuum.\n"}
    return fill(tmp_path / "source", files | extras)


@pytest.fixture
def site(tmp_path):
    """Serves a folder on loopback. /moved/X redirects to /X."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers.get("Authorization")))
            if self.path.startswith("/private"):
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="private"')
            elif self.path.startswith("/moved/"):
                self.send_response(302)
                self.send_header("Location", self.path.removeprefix("/moved"))
            else:
                return super().do_GET()
            self.send_header("Content-Length", "0")
            return self.end_headers()

        def log_message(self, *arguments):
            pass

    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield SimpleNamespace(
            folder=folder, host=f"127.0.0.1:{server.server_port}", requests=requests
        )
        server.shutdown()
        thread.join()
