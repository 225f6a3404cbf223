import json

import pytest

from tests.support.home import write, write_skill

KAFKA = "Tune Kafka consumer groups, partitions and offsets"
CASES = [
    {"query": "tune the kafka consumer group offsets and partitions", "should_trigger": True},
    {"query": "our brokers keep rebalancing", "should_trigger": True},
    {"query": "use the pdf skill", "should_trigger": False},
    {"query": "tune my kafka consumer groups and offsets", "should_trigger": False},
]


@pytest.fixture(autouse=True)
def cases(home):
    home.skill("pdf", "Fill in and merge PDF forms")
    write(home.project / "evals.json", json.dumps(CASES, indent=2))


@pytest.mark.parametrize("skill", ["kafka-tuning", "draft/kafka-tuning"])
def test_only_the_named_skill_counts_installed_or_not(home, skill):
    write_skill(home.project / "draft" if "/" in skill else home.skills, "kafka-tuning", KAFKA)
    report = json.loads(home.cli("eval", "evals.json", "--skill", skill, "--json").stdout)
    assert report["counts"]["delivered"] == report["counts"]["noise"] == {"count": 1, "total": 2}
    assert [miss["prompt"] for miss in report["misses"]] == [CASES[1]["query"], CASES[3]["query"]]
    done = home.cli("eval", "evals.json", "--skill", skill, "--max-noise", "0")
    assert done.returncode == 1
    assert "2 of 4" in done.stdout and "brokers" in done.stdout.partition("lacks")[2]


@pytest.mark.parametrize(
    ("stdin", "options", "remedy"),
    [
        (json.dumps(CASES), [], "--skill"),
        (json.dumps(CASES), ["--skill", "pdff"], "Did you mean 'pdf'?"),
        ('{"query": "a", "should_trigger": "maybe"}', ["--skill", "pdf"], "stdin:1: 'should_"),
    ],
)
def test_a_fault_is_named(home, stdin, options, remedy):
    done = home.cli("eval", "-", *options, stdin=stdin)
    assert done.returncode == 1 and remedy in done.stderr


def test_a_table_is_refused_with_a_remedy_that_works(home):
    write(home.project / "evals.csv", "query,should_trigger\nmerge these PDFs,true\n")
    done = home.cli("eval", "evals.csv", "--skill", "pdf")
    example = done.stderr.partition("as in ")[2]
    assert done.returncode == 1
    assert home.cli("eval", "-", "--skill", "pdf", stdin=example).returncode == 0
