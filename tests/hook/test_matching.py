"""Globs, lines of shell and the steps of a plan."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.base.globs import expand, matching_glob
from skill_router.base.shell import files_of, runs, simple_commands
from skill_router.hook.agent_text import MAX_STEPS, plan_steps


@pytest.mark.parametrize(
    ("written", "matching", "others"),
    [
        ("infra/**/*.tf", "infra/a.tf infra/x/y/a.tf", "a.tf x/infra/a.tf infra/a.tfvars"),
        ("*.tf", "a.tf x/y/a.tf", "a.tfx a.tf/b"),
        ("/Dockerfile", "Dockerfile", "x/Dockerfile"),
        ("./src/*", "src/a", "src/a/b x/src/a"),
        ("./, /, !", "", "a a/b"),
        ("docs/", "docs/a x/docs/a/b", "docs"),
        ("src/**", "src/a src/a/b", "srcs/a"),
        ("**/*.{ts,tsx}, lib", "a.ts x/a.tsx lib/a", "a.js"),
        ("v[0-9]?.sql, [!a-z].c", "v1a.sql A.c", "vaa.sql a.c"),
        ("*.py, !tests/", "a.py", "tests/a.py"),
        (r"app/\[id]/*.ts", "app/[id]/a.ts", "app/i/a.ts"),
    ],
)
def test_globs(written, matching, others):
    paths = (matching + " " + others).split()
    assert [path for path in paths if matching_glob(expand(written), path)] == matching.split()


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("a x && b; c || d | e & f\ng", "a b c d e f g"),
        ("X=1 sudo -E timeout 5 a", "a"),
        ('echo \'a; b\' "c \\" && d" # ; e', "echo"),
        ("for x in 1 2; do a $x; done", "for a done"),
        ("x=$(a) && (b)", "a b"),
        ("cat <<'END' > out\na\nEND\nb 2>&1", "cat b"),
        ("bash -lc 'a && b'", "a b"),
        ("a \\\n b", "a"),
        ("command -v a", ""),
    ],
)
def test_the_programs_in_a_line(line, programs):
    assert [words[0] for words, _ in simple_commands(line)] == programs.split()


@pytest.mark.parametrize(
    ("pattern", "lines", "others"),
    [
        (
            "git commit",
            [
                "git -C . commit -m x",
                "git -c user.name=a --no-pager --git-dir=.git commit",
                "git add . && A=1 /usr/bin/env -u B /usr/bin/git commit",
                "sudo -u bob timeout -s KILL 5 git commit",
                "bash -euo pipefail -c 'cd x; git commit'",
                r'sh -ec "sh -c \"git commit\""',
                'eval "git commit"',
                'out="$(git commit -m x)"',
                "ls | xargs -I {} git -C {} commit",
            ],
            [
                "git log --grep commit",
                "git --no-pager log commit",
                "git -C commit status",
                "git commit-tree x",
                'echo "$(date) git commit"',
                r'echo "\$(git commit)"',
                "sh script.sh git commit",
                "gh pr create --body \"$(cat <<'EOF'\ngit commit\nEOF\n)\"",
            ],
        ),
        (
            "kubectl apply",
            ["kubectl -n prod apply", "kubectl -v=1 apply"],
            ["kubectl a apply"],
        ),
        ("git push --force", ["git push origin main --force"], ["git push origin main"]),
        ("./deploy.sh", ["./deploy.sh prod"], ["cat deploy.sh"]),
    ],
)
def test_the_lines_that_run_a_command(pattern, lines, others):
    assert [line for line in lines + others if runs(pattern, line)] == lines


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("cat <<E > a 2>&1\n> no\nE\nsh -c -- 'echo >>b' | tee -a c; sed -n p no < no", "a b c"),
        ("sed -Ei a; perl -pi b; echo >| c; cp no d; mv no/e f/; echo > $PWD/g", "a b c d f/e g"),
        ("cd x && echo > a; (cd y; echo > b); sh -c 'cd z'; echo > c", "x/a x/y/b x/c"),
        ('cd "$TOP" && echo > a; cd /y; echo > b', "a /y/b"),
    ],
)
def test_the_files_that_a_line_writes(line, paths):
    written = [os.path.join(*place) for verb, *place in files_of(line) if verb == "writes"]
    assert written == paths.split()


@given(st.text("ab */{},[]!-\\'\"<>|&;#\n(.1"), st.text("ab/[", min_size=1))
def test_any_text_is_read_without_an_error(text, path):
    assert matching_glob(expand(text), path) in ("", *expand(text))
    assert all(words for words, _ in simple_commands(text))
    assert len(files_of(text)) <= len(text)
    assert len(plan_steps(text)) <= MAX_STEPS


def test_a_plan_is_cut_at_its_steps_and_not_at_their_details_or_in_code():
    plan = "# Goal\nWhy.\n1. One\n- detail\n```sh\n# note\n2. no\n```\n2) Two\n### Step 3: Three\n"
    assert [step.split("\n")[0] for step in plan_steps(plan)] == [
        "Goal",
        "One",
        "Two",
        "Step 3: Three",
    ]
    assert plan_steps("- One\n  - detail\n- Two") == ["One\n  - detail", "Two"]
    assert plan_steps("Only prose.") == ["Only prose."]
