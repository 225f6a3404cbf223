"""What is written for a team, where git ignores it."""

import subprocess

import pytest

from tests.support.home import write, write_skill

SHARED = ".claude/skills/manifest.yaml"
PRIVATE = ".claude/settings.local.json"


def git(home, *args):
    done = subprocess.run(["git", *args], cwd=home.project, capture_output=True, check=True)
    return done.stdout.decode().splitlines()


def follow_advice(home, done):
    """Add the lines to the file that the warning names, and return what git then sees."""
    warning, *lines = done.stderr[done.stderr.index("warning: git ignores") :].splitlines()
    assert done.returncode == 0 and "teammates will get none" in warning
    with open(warning.rpartition("at the end of ")[2].removesuffix(":"), "a") as file:
        file.write("".join(f"\n{line}" for line in lines))
    return git(home, "ls-files", "--others", "--exclude-standard")


@pytest.fixture(autouse=True)
def repository(home):
    git(home, "init", "-q")
    write_skill(home.project_skills, "house-style")
    write(home.project / PRIVATE, "{}")


@pytest.mark.parametrize(
    ("rules", "pattern"),
    [
        (".gitignore", ".claude/"),
        (".gitignore", ".claude/*"),
        (".gitignore", "**/.claude/**"),
        (".git/info/exclude", ".claude"),
        ("../home/.config/git/ignore", ".claude/"),
        (".claude/.gitignore", "*"),
    ],
)
def test_the_lines_share_the_skills_and_nothing_private(home, rules, pattern):
    write(home.project / rules, pattern)
    seen = follow_advice(home, home.cli("pin", "house-style", "--project"))
    assert {SHARED, ".claude/skills/house-style/SKILL.md"} <= set(seen) and PRIVATE not in seen
    assert home.cli("pin", "house-style", "--project").stderr == ""


@pytest.mark.parametrize(
    ("args", "file"),
    [
        (("setup",), ".claude/settings.json"),
        (("mute", "house-style"), SHARED),
        (("teach", "house-style", "tidy the brochure"), SHARED),
        (
            ("add", "starter", "--skill", "aws-lambda", "--yes"),
            ".claude/skills/aws-lambda/SKILL.md",
        ),
    ],
)
def test_each_command_says_so(home, args, file):
    write(home.project / ".gitignore", ".claude/")
    done = home.cli(*args, "--project")
    seen = follow_advice(home, done)
    assert file in seen and PRIVATE not in seen and "can be committed" not in done.stdout
