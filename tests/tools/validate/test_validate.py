import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.skills.library import open_library
from skill_router.tools.validate.validation import library_problems
from skill_router.tools.validate.versions import MIN_OVERLAP, find_overlaps
from tests.support.home import write, write_skill


def found(**options):
    """Each problem as (file name, line, severity, message)."""
    problems = library_problems(open_library(**options).catalog)
    return [(p.path.replace("\\", "/"), p.line, p.severity, p.message) for p in problems]


def only(fragment):
    (problem,) = [problem for problem in found() if fragment in problem[3]]
    return problem


def test_the_starter_library_is_clean(home):
    done = home.cli("validate", "--starter", "--strict")
    assert done.returncode == 0
    assert done.stdout.endswith("no problems.\n")


def test_every_problem_comes_at_once_with_its_line(home):
    home.skill("terraform-base")
    home.skill("auth")
    path = home.manifest(
        "skills:\n"
        "  terraform-bsae: {}\n"
        "  auth:\n"
        "    depend_on: [x]\n"
        "    depends_on:\n"
        "      - terraform-base\n"
        "      - terraform-bas\n"
        "  gone:\n"
        "    description: Away\n"
        "    path: nowhere\n"
        "tasks:\n"
        "  portal: {skills: [auth]}\n"
        "  portal: {skills: [auht]}\n"
        "categories:\n"
        "  web: {tasks: [portl], skills: [portal]}\n"
        "fallback_task: protal\n"
    )
    done = home.cli("validate", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["errors"]) == (1, False, 9)
    said = [(problem["line"], problem["message"]) for problem in report["problems"]]
    for line, fragment in [
        (2, "Did you mean 'terraform-base'?"),
        (4, "Did you mean 'depends_on'?"),
        (7, "Did you mean 'terraform-base'?"),
        (10, "does not exist"),
        (13, "duplicate key 'portal'"),
        (13, "Did you mean 'auth'?"),
        (15, "Did you mean 'portal'?"),
        (15, "That is a task"),
        (16, "Did you mean 'portal'?"),
    ]:
        assert any(at == line and fragment in message for at, message in said), fragment
    assert f"{path}:7: error: " in home.cli("validate").stdout


def test_warnings_fail_only_when_strict(home):
    home.skill("notes", "Take notes: quickly")
    assert home.cli("validate").returncode == 0
    assert home.cli("validate", "--strict").returncode == 1


def test_settings_are_checked(home):
    path = home.config("quiet: true\nllm_mod: assist\n")
    done = home.cli("validate", env={"SKILL_ROUTER_TIMEOUT_S": "soon"})
    assert done.returncode == 1
    assert f"{path}:2: error: unknown setting 'llm_mod'" in done.stdout
    assert "SKILL_ROUTER_TIMEOUT_S: error" in done.stdout


def test_each_cycle_shows_its_path_wherever_its_edges_are_declared(home):
    home.skill("ant", front="depends_on: [bee]\n")
    home.skill("bee")
    home.skill("cat", front="requires: ant\n")
    home.skill("dog")
    home.skill("numpy", front="requires: numpy\n")
    home.manifest("skills:\n  bee: {depends_on: [cat]}\n  dog: {depends_on: [dog]}\n")
    first, second = found()
    assert first[0].endswith("cat/SKILL.md")
    assert first[1:3] == (4, "error")
    assert "ant -> bee -> cat -> ant" in first[3]
    assert second[1] == 3
    assert "dog -> dog" in second[3]


def test_front_matter_may_list_packages_but_a_near_miss_is_flagged(home):
    home.skill("terraform-base")
    home.skill("auth", front="requires: [requests, terraform-bsae]\n")
    ((_, line, severity, message),) = found()
    assert (line, severity) == (4, "warning")
    assert "Did you mean 'terraform-base'?" in message


def test_an_entry_under_another_spelling_is_told_the_real_name(home):
    write(home.skills / "pg" / "SKILL.md", "---\nname: postgres\ndescription: Tables\n---\nBody")
    home.manifest("skills:\n  postgres: {auto: false}\n  absent-plugin:review: {auto: false}\n")
    assert only("Did you mean 'pg'?")[2] == "error"
    assert only("absent-plugin:review")[2] == "warning"


def test_shadowed_skills_name_the_winner(home):
    winner = home.skill("deploy")
    loser = write_skill(home.project_skills, "deploy")
    write_skill(home.path / "elsewhere", "deploy")
    home.manifest("skills:\n  deploy:\n    path: ../../elsewhere/deploy\n")
    manifest, project = found()
    assert (manifest[1], project[0]) == (3, loser.as_posix())
    assert all(f"shadowed by {winner}" in problem[3] for problem in (manifest, project))


def test_a_path_outside_the_project_is_reported_once(home):
    write_skill(home.path / "elsewhere", "deploy")
    text = "skills:\n  deploy: {path: ../../../home/elsewhere/deploy}\n"
    write(home.project_skills / "manifest.yaml", text)
    ((_, _, _, message),) = found()
    assert "outside the project" in message


def test_both_manifests_answer_for_their_own_lines(home):
    home.skill("auth")
    home.manifest("skills:\n  auth: {aliases: [login]}\n")
    path = write(home.project_skills / "manifest.yaml", "skills:\n\n  auth: {triggers: [please]}\n")
    assert only("never fire")[:2] == (path.as_posix(), 3)


@pytest.mark.parametrize("key", ["paths", "commands"])
def test_a_file_or_command_rule_that_auto_switches_off(home, key):
    home.skill("auth")
    home.manifest(f"skills:\n  auth: {{{key}: [terraform]}}\n")
    assert not found()
    home.manifest(f"skills:\n  auth: {{auto: false, {key}: [terraform]}}\n")
    assert only(f"'{key}' of 'auth' can never fire")[1:3] == (2, "warning")


def test_a_skill_that_only_another_host_has_is_a_warning(home):
    home.skill("auth")
    home.manifest("tasks:\n  portal: {skills: [auth]}\n")
    assert not found()
    assert [problem[2] for problem in found(host="codex")] == ["warning"]


def test_clashing_aliases(home):
    for name in ("mysql", "postgres", "redis"):
        home.skill(name)
    home.manifest(
        "skills:\n  mysql: {aliases: [db]}\n  postgres:\n    aliases:\n    - db\n    - redis\n"
    )
    assert only("also means 'postgres'")[1] == 2
    assert only("also means 'mysql'")[1] == 5
    assert only("is the name of 'redis'")[1] == 6


def test_a_hidden_dependency(home):
    home.skill("secret", front="disable-model-invocation: true\n")
    home.skill("auth", front="depends_on: secret\n")
    assert "disable-model-invocation" in only("never delivered")[3]


@pytest.mark.parametrize(
    ("text", "line", "severity", "fragment"),
    [
        ("---\ndescription: Use when: always\n---\nBody", 2, "warning", "leniently"),
        ("---\ndescription: One\ndescription: Two\n---\nBody", 3, "warning", "duplicate key"),
        ("---\ndescription: One\nwhen-to-use: Now\n---\nBody", 3, "warning", "'when_to_use'?"),
        ("---\ndescription: One\nBody", 1, "warning", "never ends"),
        ("# Title\nBody", 1, "warning", "no description"),
        ("x" * (1 << 20) + "x", 0, "error", "over the limit"),
    ],
    ids=["colon", "repeated", "misspelt", "unclosed", "bare", "huge"],
)
def test_faults_in_a_skill_file(home, text, line, severity, fragment):
    write(home.skills / "one" / "SKILL.md", text)
    (problem,) = found()
    assert problem[1:3] == (line, severity)
    assert fragment in problem[3]


def test_files_that_are_never_read(home):
    write(home.skills / "manifest.yml", "skills: {}\n")
    write_skill(home.skills / "group", "nested")
    write_skill(home.skills / "aws", "named")
    home.manifest("skills:\n  named: {path: aws/named}\n")
    expected = {"manifest.yml", "group/nested/SKILL.md"}
    if not write(home.skills / "lower" / "skill.md", "Body").with_name("SKILL.md").exists():
        expected.add("lower/skill.md")
    unread = {path.partition("/skills/")[2] for path, _, _, text in found() if "never read" in text}
    assert unread == expected


@pytest.mark.parametrize(
    ("trigger", "fragment"),
    [
        ("can you please", "never fire"),
        ("'!!!'", "never fire"),
        ("help me", "everything"),
        ("code", "everything"),
        ("fix the kafka error", '"fix error" is enough'),
        ("2 write", "everything"),
        ("tests r", "everything"),
        ("await", "ordinary prompts, such as"),
        ("what does this line do", "ordinary prompts"),
        ("kafka", None),
        ("build a static website", None),
        ("no", None),
        ("3.10", None),
    ],
)
def test_triggers(home, trigger, fragment):
    home.skill("auth")
    home.manifest(f"tasks:\n  job:\n    skills: [auth]\n    triggers:\n      - {trigger}\n")
    if fragment:
        assert only(fragment)[1:3] == (5, "warning")
    else:
        assert not found()


def test_skills_too_alike_unless_one_is_manual(home):
    home.skill("pdf-a", "Extract text and tables from PDF files and fill in forms")
    home.skill("pdf-b", "Extracts tables and text from a PDF file; fills forms")
    home.skill("pdf-c", "Sign and encrypt PDF files")
    assert "'pdf-b' and 'pdf-a'" in only("too alike")[3]
    home.manifest("skills:\n  pdf-b: {auto: false}\n")
    assert not found()


WORDS = ("ant", "bee", "cat", "dog", "elk", "fox", "gnu")


@given(st.lists(st.frozensets(st.sampled_from(WORDS), min_size=3), min_size=3, max_size=3))
def test_the_shortcut_finds_lookalikes_just_when_comparing_all_pairs_does(home, sets):
    for name, words in zip(("one", "two", "three"), sets, strict=True):
        home.skill(name, " ".join(sorted(words)))
    alike = any(len(a & b) / len(a | b) >= MIN_OVERLAP for a, b in combinations(sets, 2))
    assert any(find_overlaps(open_library().catalog)) == alike


def test_a_given_manifest_sees_its_neighbours_and_leaves_the_rest_alone(home):
    home.skill("installed", "Broken: front matter")
    home.manifest("skills:\n  unknown: {}\n")
    write_skill(home.project / "team", "neighbour", "Use when next door")
    path = home.project / "team" / "draft.yaml"
    write(path, "skills:\n  neighbour: {depends_on: [installed]}\n")
    assert home.cli("validate", "--strict", "team/draft.yaml").returncode == 0
    write(path, "skills:\n  neighbour: {depends_on: [instaled]}\n")
    done = home.cli("validate", "team/draft.yaml")
    assert done.returncode == 1
    assert f"{path}:2: " in done.stdout
    assert "does not exist" in home.cli("validate", "absent.yaml").stderr


def test_control_characters_stay_off_the_terminal(home):
    home.manifest('skills:\n  "a\\e[2Jb": {}\n')
    output = home.cli("validate").stdout
    assert "unknown skill" in output
    assert "\x1b" not in output


def test_it_says_what_the_host_will_lose(home):
    home.skill("notes", "Write for the #releases channel")
    front = "---\ndescription: Ship it\ndisable-model-invocation: true\n---\nx\n"
    write(home.skills / "ship" / "SKILL.md", f"<!-- generated -->\n{front}")
    write(home.skills / "wide" / "SKILL.md", "---\ndescription: Wide\n---\nx\n".encode("utf-16"))

    assert only('loses "#releases channel"')[1:3] == (3, "warning")
    assert "It will offer the skill to the model" in only("above the front matter")[3]
    assert only("saved as utf-16")[0].endswith("wide/SKILL.md")
    assert len(found()) == 3


def test_a_values_line_is_found_however_it_is_written(home):
    home.skill("auth")
    home.skill("other")
    home.manifest(
        "skills:\n"
        "  auth:\n"
        "    description: 'aliases: other'\n"
        '    "aliases": [\n'
        "      login,\n"
        '      "\\x6fther"]\n'
    )
    assert only("alias 'other'")[1] == 6


@pytest.mark.parametrize(
    ("description", "is_placeholder"),
    [
        ("TODO", True),
        ('"[TODO: say what the skill does]"', True),
        ("Replace with description of the skill and when Claude should use it.", True),
        ("<description goes here>", True),
        ("TODO lists in Markdown. Use when planning.", False),
        ("Todo sobre las facturas de la empresa", False),
    ],
)
def test_a_placeholder_for_a_description(home, description, is_placeholder):
    home.skill("draft", description)
    said = [(line, "placeholder" in message) for _, line, _, message in found()]
    assert said == ([(3, True)] if is_placeholder else [])


@pytest.mark.parametrize("body", ["\n", "# Draft\n\n<!-- later -->\n", "## Steps\nTODO\n"])
def test_an_empty_body(home, body):
    home.skill("draft", body=body)
    assert only("empty body")


def test_dead_links_to_a_skills_own_files(home):
    body = """
See [forms](docs/forms%20guide.md#fields), [there](./there.md) and `references/api.md`.
[A site](https://example.com/a.md), [an anchor](#a), `[code](a.md)`, [a pattern](<name>.md).
Run the project's `scripts/build.sh`.
```sh
echo "[an example](example.md)"; python ${CLAUDE_SKILL_DIR}/fill.py
```
"""
    write(home.skill("forms", body=body).with_name("there.md"), "")
    dead = [(line, message.split("'")[1]) for _, line, _, message in found()]
    assert dead == [(6, "docs/forms guide.md"), (6, "references/api.md"), (10, "fill.py")]


def test_only_strict_asks_a_description_to_say_when(home):
    home.skill("vague", "A collection of spreadsheet helpers")
    home.skill("clear", "Fills in PDF forms. Use when a form must be completed.")
    home.skill("apart", "Signs contracts", front="when_to_use: A contract is ready\n")
    home.skill("german", "Erstellt die Rechnungen und verschickt sie an die Kunden")
    home.skill("japanese", "請求書を作成して送る")
    assert not found()
    done = home.cli("validate", "--strict", "--json")
    (problem,) = json.loads(done.stdout)["problems"]
    assert done.returncode == 1 and "vague" in problem["path"] and "when" in problem["message"]


def test_every_repeated_name_and_version_is_found(home):
    for plugin, description in (("one", "Look over a pull request"), ("two", "Critique prose")):
        folder = home.skills / plugin
        write(folder / ".claude-plugin" / "plugin.json", json.dumps({"name": plugin}))
        write_skill(folder / "skills", "review", description)
        write_skill(folder / "skills", "tdd", "Write the test first")
    home.skill("deploy", "Ship to production")
    home.skill("deploy-v2", "Roll out with canaries")
    overlaps = find_overlaps(open_library().catalog)
    assert {overlap.skills: overlap.kind for overlap in overlaps} == {
        ("deploy", "deploy-v2"): "name",
        ("one:review", "two:review"): "name",
        ("one:tdd", "two:tdd"): "copies",
    }
    home.cli("mute", "two:review")
    assert len(found()) == 2
