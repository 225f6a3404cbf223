"""The manual is checked against the program."""

import json
import re
import shlex

import jsonschema
import pytest
import yaml

import skill_router
from skill_router.cli.main import COMMANDS, build_parser
from skill_router.core.settings import SECRETS, Settings, convert, read_settings
from skill_router.core.skills import manifest
from tests.support.home import REPO, write

DOCS = REPO / "docs"
PAGES = [REPO / "README.md", REPO / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
REFERENCE = DOCS / "reference"
SCHEMA = json.loads((DOCS / "manifest.schema.json").read_bytes())
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def arguments_of(line):
    """What a shell would hand to skill-router, if the line runs it."""
    found = re.search(r"(?:^|[ (])(?<!-X )skill-router (.*?)(?: [<>|#]|\)|$)", line)
    return shlex.split(found[1]) if found and not line.startswith("#") else None


def test_every_command_line_in_the_docs_and_the_help_parses():
    parser = build_parser(list(COMMANDS))
    scripts = [block for page in PAGES for block in blocks(page, "sh")]
    scripts += [choice.epilog for choice in parser._subparsers._group_actions[0].choices.values()]
    lines = "\n".join(scripts).replace("\\\n", " ").splitlines()
    commands = [words for words in map(arguments_of, lines) if words]
    assert len(commands) > 40
    for words in commands:
        assert parser.parse_args(words).command == words[0]


@every_page
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_index_lists_every_page():
    pages = [page.relative_to(DOCS).as_posix() for page in DOCS.glob("*/*.md")]
    listed = re.findall(r"^\| \[.+?\]\((.+?)\)", text_of(DOCS / "README.md"), re.MULTILINE)
    assert sorted(listed) == sorted(pages)
    assert list(DOCS.glob("*.md")) == [DOCS / "README.md"]


def test_the_readme_links_the_guide_and_the_index():
    pages = [DOCS / "README.md", *DOCS.glob("guide/*.md")]
    links = [f"({page.relative_to(REPO).as_posix()})" for page in pages]
    assert [link for link in links if link not in text_of(REPO / "README.md")] == []


def test_every_command_is_documented():
    page = text_of(REFERENCE / "commands.md")
    assert [name for name in COMMANDS if f"`{name}`" not in page] == []


def test_the_readmes_conversation_is_real(home):
    home.install_starter()
    (shown,) = blocks(PAGES[0], "text")
    played = []
    for line in shown.splitlines():
        speaker, _, said = line.partition(":")
        if speaker == "agent":
            row = {"type": "assistant", "message": {"content": [{"type": "text", "text": said}]}}
            write(home.path / "s1.jsonl", json.dumps(row) + "\n")
            played.append(line)
        elif speaker == "you":
            output = home.prompt(said.strip())
            played += [line, " " * 7 + output["systemMessage"]] if output else [line]
    assert played == shown.splitlines()


def test_the_example_manifest_is_valid_and_routes(home):
    (example,) = blocks(REFERENCE / "manifest.md", "yaml")
    home.install_starter()
    home.manifest(example)
    assert home.cli("validate").returncode == 0
    assert skill_router.route("build a member area").matched == "member-area"
    for text in (example, text_of(REPO / "skills" / "manifest.yaml")):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"skills": {"a": {"depends-on": []}}}, SCHEMA)


def test_the_example_cases_are_read_and_met(home):
    (example,) = blocks(DOCS / "guide/measuring.md", "yaml")
    limits = "--min-first", "100%", "--max-noise", "0", "--max-rejected", "0"
    done = home.cli("eval", "-", "--starter", *limits, stdin=example)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_schema_has_the_readers_keys():
    top = SCHEMA["properties"]
    inner = {
        name: tuple(top[name]["additionalProperties"]["properties"]) for name in list(top)[1:4]
    }
    assert tuple(top) == manifest.TOP_KEYS
    assert inner == {
        "skills": manifest.SKILL_KEYS,
        "tasks": manifest.TASK_KEYS,
        "categories": manifest.CATEGORY_KEYS,
    }


def test_every_setting_is_documented_with_its_default(home):
    text = text_of(REFERENCE / "settings.md") + text_of(REFERENCE / "find.md")
    assert [name for name in (*Settings._fields, *SECRETS) if f"`{name}`" not in text] == []
    defaults = re.findall(
        r"^\| `(\w+)` \| `(.+?)` \|", text_of(REFERENCE / "settings.md"), re.MULTILINE
    )
    assert len(defaults) > 10
    assert Settings(**{name: convert(name, value) for name, value in defaults}) == Settings()
    home.config(blocks(REFERENCE / "settings.md", "yaml")[0])
    assert read_settings()[1] == []


def test_the_trigger_examples_hold():
    rows = re.findall(
        r"^\| `(.+)` \| (static-website|none) \|$", text_of(REFERENCE / "routing.md"), re.M
    )
    assert len(rows) == 5
    for prompt, task in rows:
        found = skill_router.route(prompt, starter=True)
        assert (found.matched if found.route_type == "task" else "none") == task
