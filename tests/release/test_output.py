"""Scripts read what the release prints. Both versions do the same work, and are compared."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.home import Home, scratch_environment, write, write_skill
from tests.support.llm_server import LlmServer
from tests.tools.explain.reasoner import faithful
from tests.tools.find.site import Site

pytestmark = pytest.mark.installs
PROMPT = "use auth-cognito"
CASES = '{"prompt": "use auth-cognito", "expect": ["rds-postgres"], "reject": ["aws-lambda"]}\n'
_TYPES = {int: "number", float: "number", str: "text", bool: "truth", list: "list", dict: "object"}


def fields_of(value, path):
    """The path and type of everything in a JSON value. Null has no type to keep."""
    found = {path}
    if value is not None:
        found.add(f"{path} is {_TYPES[type(value)]}")
    if isinstance(value, dict):
        for key, inner in value.items():
            found |= fields_of(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            found |= fields_of(inner, f"{path}[]")
    return found


def markup_of(context):
    found = set()
    for tag, attributes in re.findall(r"^<(\w+)([^>\n]*)>", context, re.MULTILINE):
        found.add(f"<{tag}>")
        found.update(f"<{tag} {name}>" for name in re.findall(r' (\w+)="', attributes))
    return found


def everything_printed(python, home, variables):
    """The JSON fields, exit statuses and markup of a session that uses every report."""
    env = {**scratch_environment(home.path), **variables}
    found = set()

    def run(line, *more, stdin=""):
        command = [python, "-I", "-m", "skill_router", *line.split(), *map(str, more)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=env, cwd=home.project
        )
        assert done.stdout, (line, done.stderr)
        found.update(fields_of(json.loads(done.stdout), line), [f"{line} exits {done.returncode}"])
        return json.loads(done.stdout)

    source = write_skill(home.path / "source", "notes")
    run("add starter --list --json")
    run("add starter --yes --json")
    run("add --yes --json", source.parent)
    run("add --list --json")
    write(source, source.read_text() + "More.\n")
    run("update notes --yes --json")
    run("remove notes --yes --json")
    run("index --json")
    run("list --json")

    for prompt in (PROMPT, "build a static website", "use auth-cognito and rds-postgres"):
        answer = run("hook", stdin=json.dumps(home.payload("UserPromptSubmit", prompt=prompt)))
        found.update(markup_of(answer["hookSpecificOutput"]["additionalContext"]))
    for line in (home.state / "log.jsonl").read_text().splitlines():
        found.update(fields_of(json.loads(line), "log.jsonl"))
    run("route --json", "set up a postgres database with backups")
    run("route --json --why-not rds-postgres", PROMPT)
    run("route --json --explain", PROMPT)
    run("route --batch", stdin=json.dumps({"prompt": PROMPT}))
    run("route --batch --starter", stdin="not JSON")
    run("explain --last --json")
    run("explain --list --json")
    run("stats --json")
    run("eval - --json --min-first 1", stdin=CASES)
    run("find pdf --json --no-llm")
    run("doctor --json")
    write(home.project_skills / "manifest.yaml", "skills:\n  aws-lambda: {depends_on: [gone]}\n")
    run("validate --json")
    home.wait_for_background_work()
    return found


def test_json_fields_exit_statuses_and_markup(released_python, tmp_path):
    with LlmServer(faithful) as model, Site() as service:
        service.pages["/api/search"] = {"skills": [{"name": "pdf", "source": "acme/kit"}]}
        variables = {**model.env("openai"), "SKILL_ROUTER_SEARCH_URL": service.url}
        # Should either version look further than the search service, it reaches only that.
        variables |= {"HTTPS_PROXY": service.url, "NO_PROXY": "127.0.0.1"}
        released = everything_printed(released_python, Home(tmp_path / "released"), variables)
        today = everything_printed(sys.executable, Home(tmp_path / "today"), variables)

    assert {"<skill_context>", "route --json.candidates[].score is number"} < released
    assert sorted(released - today) == []
