"""A stored record may gain a field, or lack one that has a default, and is still read whole."""

import json

import pytest

from tests.support.home import write, write_skill

LATER = {"added_later": {"by": ["another release"]}}


def rewrite(path, change):
    """Apply `change` to the JSON in a file, or to each line of a log."""
    text = path.read_text()
    records = [
        json.loads(part) for part in (text.splitlines() if path.suffix == ".jsonl" else [text])
    ]
    for record in records:
        change(record)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def report(home, *arguments):
    done = home.cli(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("store", ["traces", "log"])
def test_a_trace(home, store):
    home.install_starter()
    home.prompt("use rds-postgres")
    log, [trace] = home.state / "log.jsonl", (home.state / "traces").iterdir()
    (log if store == "traces" else trace).unlink()

    def change(record):
        for part in (record, record["route"], *record["steps"], *record["deliveries"]):
            part.update(LATER)
        del record["transcript_path"], record["route"]["options"], record["steps"][0]["words"]

    rewrite(trace if store == "traces" else log, change)
    assert "rds-postgres" in str(report(home, "explain", "--last"))
    assert store == "traces" or "rds-postgres" in str(report(home, "stats"))


def test_the_install_record(home):
    for name in ("first", "second"):
        write_skill(home.path / name, name)
    report(home, "add", home.path / "first", "--yes")

    def change(record):
        record.update(LATER)
        record["skills"]["first"].update(LATER)
        del record["manifest"]

    rewrite(home.skills / "skill-router.lock.json", change)
    report(home, "add", home.path / "second", "--yes")
    assert [skill["name"] for skill in report(home, "add", "--list")["skills"]] == [
        "first",
        "second",
    ]


def test_the_setup_receipt(home):
    original = '{"model":  "opus"}'
    settings = write(home.cfg / "settings.json", original)
    assert home.cli("setup").returncode == 0

    def change(record):
        [receipt] = record["files"].values()
        receipt.update(LATER)
        del receipt["created_folders"]

    rewrite(home.state / "setup.json", change)
    assert home.cli("setup", "--host", "gemini").returncode == 0
    assert home.cli("setup", "--remove").returncode == 0
    assert settings.read_text() == original
