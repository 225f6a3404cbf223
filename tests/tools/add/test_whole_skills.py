"""What a skill uses outside its own folder comes with it, or the review says what is missing."""

import json
import os
import shutil
import subprocess

import pytest

from skill_router.tools.add.sources.source import parse_source
from tests.support.home import write, write_skill
from tests.support.plugins import write_plugin
from tests.tools.add.sources import commit, fill, names_in, skill_text, snapshot

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs shell scripts")
GUARD = '#!/bin/sh\n. "$(dirname "$0")/../../lib/words.sh"\necho "$REFUSAL"\n'


def hooked(command):
    entry = {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}
    return f"hooks: {json.dumps(entry)}\n"


def run_hook(home, folder):
    """Run the hook of an installed skill as the host does."""
    line = next(row for row in (folder / "SKILL.md").read_text().splitlines() if "PreTool" in row)
    command = json.loads(line.removeprefix("hooks: "))["PreToolUse"][0]["hooks"][0]["command"]
    variables = {"HOME": str(home.path), "CLAUDE_SKILL_DIR": str(folder), "PATH": os.defpath}
    done = subprocess.run(command, shell=True, env=variables, cwd=home.project, capture_output=True)
    return done.stdout.decode().strip()


def toolbox(root, start="$HOME/.claude/skills/box/wary", top="box"):
    write_skill(root, "wary", front=hooked(f"{start}/bin/check.sh"))
    write_skill(root, "sail", body="Run `~/.claude/skills/box/bin/hoist` first.")
    write(root / "wary/bin/check.sh", GUARD).chmod(0o755)
    write(root / "bin/hoist", "#!/bin/sh\n").chmod(0o755)
    commit(root, {"lib/words.sh": "REFUSAL=no\n"} | ({"SKILL.md": skill_text(top)} if top else {}))
    return root.as_uri()


@pytest.mark.parametrize("top", ["box", "intro", ""])
def test_a_source_is_installed_where_its_skills_expect_it(run, home, tmp_path, top):
    source = toolbox(tmp_path / "repo", top=top)
    assert "missing" not in run("add", source, "--yes")
    assert names_in(home.skills) == sorted(filter(None, ["sail", "wary", top]))
    assert run_hook(home, home.skills / "wary") == "no"
    assert os.access(home.skills / "box/bin/hoist", os.X_OK)
    assert home.route("use the wary skill")["skills"] == ["wary"]
    assert "SKILL.md" not in run("validate")
    assert "up to date" in run("update", "--yes")
    commit(tmp_path / "repo", {"lib/words.sh": "REFUSAL=never\n"})
    run("update", "wary", "--yes")
    shutil.rmtree(home.skills / "box")
    assert "its hook runs $HOME/.claude/skills/box/wary/bin/check.sh" in run("validate", status=1)
    run("add", "--yes")
    assert run_hook(home, home.skills / "wary") == "never"
    assert "wary has a hook" in run("remove", "box", "--yes", status=1)
    assert "box is needed by: sail" in run("remove", "box", "wary", "--dry-run")
    run("remove", source, "--yes")
    assert snapshot(home.skills) == {}


@pytest.mark.parametrize(
    ("start", "scope"),
    [
        ("~/.claude/skills/box/wary", []),
        ('"${HOME}"/.claude/skills/box/wary', []),
        (".claude/skills/box/wary", ["--project"]),
        ("${CLAUDE_SKILL_DIR}", []),
        ("${CLAUDE_SKILL_DIR}/../wary", []),
    ],
)
def test_one_skill_brings_what_its_hook_runs(run, home, tmp_path, start, scope):
    run("add", toolbox(tmp_path / "repo", start), "--skill", "wary", *scope, "--yes")
    folder = home.project_skills if scope else home.skills
    assert run_hook(home, folder / "wary") == "no"
    assert "sail" not in names_in(folder)


def test_a_skill_brings_the_neighbour_whose_script_it_runs(run, home, tmp_path):
    toolbox(tmp_path / "repo")
    write_skill(tmp_path / "repo", "both", front=hooked("${CLAUDE_SKILL_DIR}/../wary/bin/check.sh"))
    run("add", tmp_path / "repo", "--skill", "both", "--yes")
    assert names_in(home.skills) == ["both", "box", "wary"]
    assert run_hook(home, home.skills / "both") == "no"


def test_a_skill_whose_hook_would_be_missing_is_left_out(run, home, tmp_path):
    source = toolbox(tmp_path / "repo")
    said = run("add", source, "--project", "--yes", status=1)
    assert "wary has a hook that runs" in said and "only from ~/.claude/skills/" in said
    assert "sail runs ~/.claude/skills/box/bin/hoist, which will be missing" in said
    assert names_in(home.project_skills) == ["box", "sail"]
    assert "will be missing" in run("add", source, "--project", "--yes", "--force")
    assert "wary" in names_in(home.project_skills)


def test_what_the_release_installed_is_restored_and_then_mended(run, home, tmp_path):
    run("add", toolbox(tmp_path / "repo"), "--yes")
    path = home.skills / "skill-router.lock.json"
    record = json.loads(path.read_text())
    box = record["skills"]["box"]
    box["files"] = {name: box["files"][name] for name in ("SKILL.md", "bin/hoist", "lib/words.sh")}
    shutil.rmtree(home.skills)
    write(path, json.dumps(record))
    assert "wary has a hook" in run("add", "--yes")
    run("update", "--yes")
    assert run_hook(home, home.skills / "wary") == "no"


def test_a_link_to_a_document_is_answered_by_a_copy(run, home, tmp_path):
    source = write_plugin(tmp_path / "pack", "kit", ["plain"])
    write_skill(source / "skills", "ads", body="See [the list](../../tools/LIST.md#top).")
    files = {
        "tools/LIST.md": "[Mail](each/mail.md)",
        "tools/each/mail.md": "Post.",
        "tools/x.md": "",
    }
    fill(source, files | {"skills/ads/more/a.md": "../../../tools/each/mail.md"})
    run("add", source, "--yes")
    ads = home.skills / "ads"
    assert names_in(home.skills) == ["ads", "plain"]
    assert "(_shared/tools/LIST.md#top)" in (ads / "SKILL.md").read_text()
    assert set(snapshot(ads / "_shared")) == {"tools/LIST.md", "tools/each/mail.md"}
    assert (ads / "more" / (ads / "more/a.md").read_text()).read_text() == "Post."
    write(source / "tools/LIST.md", "Newer.")
    run("update", "--yes")
    assert snapshot(ads / "_shared")["tools/LIST.md"] == b"Newer."
    run("remove", "ads", "--yes")
    assert names_in(home.skills) == ["plain"] and not ads.exists()


@pytest.mark.parametrize(
    ("body", "is_started"),
    [
        ("Hand phase two to `flow-tracer`.", True),
        ("Start the judge subagent.", True),
        ('Task(subagent_type="judge")', True),
        ("Then judge the flow for yourself.", False),
    ],
)
def test_a_skill_brings_the_subagents_that_it_starts(run, home, tmp_path, body, is_started):
    source = write_plugin(tmp_path / "pack", "kit")
    write_skill(source / "skills", "audit", body=body)
    agents = {f"agents/{name}.md": skill_text(name) for name in ("flow-tracer", "judge", "idle")}
    fill(source, agents | {"hooks/hooks.json": '{"hooks": {"Stop": []}}'})
    assert ("starts the subagent" in run("add", source, "--no-plugin", "--dry-run")) == is_started
    run("add", source, "--skill", "audit", "--yes")
    assert len(list(home.skills.glob("kit/agents/*.md"))) == is_started
    assert not (home.skills / "kit/hooks").exists()
    shutil.rmtree(source / ".claude-plugin")
    said = run("add", source, "--project", "--dry-run")
    assert ("from the source to your agents folder" in said) == is_started


@pytest.mark.parametrize(
    ("typed", "address", "skill"),
    [
        ("https://www.skills.sh/site/docs.example.com/pay", "https://docs.example.com", "pay"),
        ("skills.sh/site/example.com", "https://example.com", ""),
        ("https://skills.sh/p/Ab12", "https://skills.sh/p/Ab12", ""),
    ],
)
def test_a_site_or_a_pack_on_skills_sh_is_no_repository(typed, address, skill):
    source = parse_source(typed)
    assert (source.kind, source.address, source.skill) == ("site", address, skill)


@pytest.mark.parametrize(
    "command",
    ["${CLAUDE_PLUGIN_ROOT}/go.sh", "bash ~/.claude/hooks/go.sh", "${CLAUDE_SKILL_DIR}/guard"],
)
def test_a_hook_that_the_source_does_not_supply(run, home, tmp_path, command):
    write_skill(tmp_path / "pack", "wary", front=hooked(command), body="Try ~/.claude/hooks/a.sh")
    assert "will be missing" in run("add", tmp_path / "pack", "--yes", status=1)
    assert snapshot(home.skills) == {}
    run("add", tmp_path / "pack", "--yes", "--force")
    said = run("validate", status=1)
    assert f"its hook runs {command.split()[-1]}" in said and "a.sh" not in said


def test_a_repository_that_is_only_mentioned_or_too_large_stays_out(run, home, tmp_path):
    source = tmp_path / "box"
    write_skill(source, "plain", body="Its authors clone it to ~/.claude/skills/box for work.")
    run("add", source, "--yes")
    assert not (home.skills / "box").exists()
    toolbox(source)
    with open(source / "video.bin", "wb") as file:
        file.truncate(51_000_000)
    assert "bin/hoist, which will be missing" in run("add", source, "--skill", "sail", "--yes")
    assert names_in(home.skills) == ["plain", "sail"]
