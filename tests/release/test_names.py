"""Whatever a release offers by name is still offered. The release itself says what that is."""

import ast
import json
import os
import re
import sys
from pathlib import Path

import pytest

from skill_router.cli.main import COMMANDS, build_parser
from skill_router.core.settings import read_settings
from tests.support.home import REPO, scratch_environment
from tests.support.installs import run
from tests.test_docs import arguments_of, blocks

pytestmark = pytest.mark.installs
RELEASED_MODULES = ("skill_router.settings", "skill_router.cli.main")
TODAYS_MODULES = (read_settings.__module__, build_parser.__module__)


def describe(python, env):
    modules = TODAYS_MODULES if python == sys.executable else RELEASED_MODULES
    return json.loads(run(python, "-I", Path(__file__).with_name("describe.py"), *modules, env=env))


@pytest.fixture(scope="module")
def versions(released_python, tmp_path_factory):
    env = scratch_environment(tmp_path_factory.mktemp("home"))
    return describe(released_python, env), describe(sys.executable, env)


def test_commands_and_flags(versions):
    released, today = (version["commands"] for version in versions)
    assert "--why-not" in released["route"]["arguments"]
    for command, described in released.items():
        old, new = described["arguments"], today[command]["arguments"]
        assert old.keys() <= new.keys(), command
        for flag, now in new.items():
            then = old.get(flag, {**now, "required": False})
            assert now["takes_value"] == then["takes_value"], (command, flag)
            assert then["required"] or not now["required"], (command, flag)
            if now["choices"]:
                assert then["choices"], (command, flag)
                assert set(then["choices"]) <= set(now["choices"]), (command, flag)


def test_the_released_examples_still_parse(release, versions):
    pages = [release / "README.md", *release.glob("docs/**/*.md")]
    scripts = "\n".join(block for page in pages for block in blocks(page, "sh"))
    lines = scripts.replace("\\\n", " ").splitlines()
    for command in versions[0]["commands"].values():
        lines += [line for line in command["examples"] if "COMMAND" not in line]
    examples = [words for words in map(arguments_of, lines) if words]
    assert len(examples) > 40
    parser = build_parser(list(COMMANDS))
    for words in examples:
        assert parser.parse_args(words).command == words[0]


def test_the_installers_flags(release):
    def flags(checkout):
        shown = run("env", f"PYTHON={sys.executable}", "sh", checkout / "install.sh", "--help")
        return set(re.findall(r"--[a-z-]+", shown))

    assert {"--uninstall"} < flags(release) <= flags(REPO)


def test_python_names_and_signatures(versions):
    released, today = (version["python"] for version in versions)
    assert "find_downloads:return.candidates.url" in released["names"]
    assert set(released["names"]) - set(today["names"]) == set()
    for name, fields in released["records"].items():
        assert today["records"][name][: len(fields)] == fields
    for name, old in released["functions"].items():
        new = today["functions"][name]
        by_position = [parameter for parameter in old if parameter["kind"] != "KEYWORD_ONLY"]
        assert new[: len(by_position)] == by_position, name
        assert [parameter for parameter in old if parameter not in new] == [], name
        assert all(parameter["default"] for parameter in new if parameter not in old), name


def test_settings_keep_their_defaults_and_choices(versions):
    released, today = versions
    changed = {"max_candidates": 0}  # as the changelog says
    assert (released["settings"] | changed).items() <= today["settings"].items()
    for name, choices in released["choices"].items():
        assert set(choices) <= set(today["choices"][name])


@pytest.mark.parametrize("place", ["variables", "config.yaml"])
def test_every_setting_is_still_read(home, versions, place):
    released, changed = versions[0], {}
    for name, default in released["settings"].items():
        if name in released["choices"]:
            changed[name] = released["choices"][name][-1]
        elif isinstance(default, bool):
            changed[name] = not default
        else:
            changed[name] = "changed" if isinstance(default, str) else default + 1
    env = dict(os.environ)
    if place == "variables":
        env |= {f"SKILL_ROUTER_{name.upper()}": str(value) for name, value in changed.items()}
    else:
        home.config("".join(f"{name}: {value}\n" for name, value in changed.items()))
    today = describe(sys.executable, env)
    assert today["problems"] == [] and changed.items() <= today["settings"].items()


def test_every_other_variable_is_still_named_in_the_code(release):
    def variables(checkout):
        trees = [ast.parse(path.read_bytes()) for path in checkout.glob("skill_router/**/*.py")]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        return {text for text in texts if re.fullmatch(r"[A-Z]+(_[A-Z]+)+", text)}

    manual = "".join(page.read_text("utf-8") for page in release.glob("docs/**/*.md"))
    documented = {name for name in variables(release) if name in manual}
    documented.discard("TYPE_CHECKING")  # a name of Python's, which a release's packer looked for
    assert {"SKILL_ROUTER_DEADLINE_S", "OLLAMA_HOST"} < documented
    assert documented - variables(REPO) == set()


def test_manifest_keys(release):
    def keys(schema, path=""):
        found = set()
        if isinstance(schema, dict):
            for name, inner in schema.get("properties", {}).items():
                found |= {f"{path}.{name}", *keys(inner, f"{path}.{name}")}
            found |= keys(schema.get("additionalProperties"), f"{path}.*")
        return found

    released, today = (
        keys(json.loads((checkout / "docs" / "manifest.schema.json").read_bytes()))
        for checkout in (release, REPO)
    )
    assert ".skills.*.depends_on" in released and released - today == set()
