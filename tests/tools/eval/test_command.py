import json

import pytest

from tests.support.home import write
from tests.support.llm_server import Failure, LlmServer

CASES = [
    {"prompt": "extract the tables from this PDF", "expect": ["pdf-tools"], "note": "mine"},
    {"prompt": "resize and crop these images", "expect": "pdf-tools"},
    {"prompt": "tell me a joke", "expect": []},
    {"prompt": "crop the images", "expect": None, "reject": ["pdf-tools"]},
]
LINES = "".join(json.dumps(case) + "\n" for case in CASES)
YAML = """\
- {prompt: extract the tables from this PDF, expect: [pdf-tools]}
- prompt: resize and crop these images
  expect: pdf-tools
- {prompt: tell me a joke, expect: []}
- {prompt: crop the images, reject: [pdf-tools]}
"""
TABLE = """\
prompt,expect,reject
extract the tables from this PDF,pdf-tools,
resize and crop these images,pdf-tools,
tell me a joke,,
crop the images,,pdf-tools
"""


@pytest.fixture
def evaluate(home):
    home.skill("pdf-tools", "Extract text and tables from PDF files")
    home.skill("image-tools", "Resize and crop images")

    def run(text, *args, name="cases.jsonl", **options):
        write(home.project / name, text)
        return home.cli("eval", name, *args, **options)

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cases.jsonl", LINES),
        ("cases.txt", LINES.replace("\n", "\r\n").encode("utf-16")),
        ("cases.json", json.dumps(CASES)),
        ("cases.yaml", YAML),
        ("cases.yml", "cases: # mine\n" + YAML),
        ("-", LINES),
        ("cases.csv", TABLE),
        ("cases.txt", TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16")),
    ],
    ids=["lines", "utf-16", "array", "yaml", "under a key", "stdin", "csv", "tsv"],
)
def test_every_format_gives_the_same_report(evaluate, home, name, text):
    done = evaluate(text, "--json", name=name, stdin=LINES)
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads(done.stdout)
    halves = dict.fromkeys(("first", "top_10", "delivered", "sure_precision"), 0.5)
    assert report["figures"] == {**halves, "sure": 1, "noise": 0, "rejected": 0}
    assert [miss["prompt"] for miss in report["misses"]] == [CASES[1]["prompt"]]
    assert report["confusions"] == [{"expected": "pdf-tools", "got": "image-tools", "count": 1}]
    assert not home.state.exists()


def test_the_report_lists_misses_and_confusions_as_text(evaluate):
    output = evaluate(LINES.replace("these", "these\\u001b[2J")).stdout
    assert "50.0%" in output
    assert "line 2: resize and crop these\\x1b[2J images" in output
    assert "pdf-tools lost to image-tools" in output


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--min-first 50% --min-delivered 0.5 --max-noise 0", 0, ""),
        ("--min-first 51", 1, "First is 50.0%, under the threshold of 51.0%"),
        ("--threshold 0.9 --json", 1, "under the threshold of 90.0%"),
        ("--min-first nan", 2, "is not a share"),
    ],
)
def test_thresholds_gate(evaluate, flags, status, message):
    done = evaluate(LINES, *flags.split())
    assert done.returncode == status
    assert message in done.stderr


def test_noise_over_its_threshold_fails_and_so_does_a_figure_that_nothing_measures(evaluate):
    done = evaluate('{"prompt": "crop images", "expect": []}', "--max-noise=2%", "--min-sure=1%")
    assert done.returncode == 1
    assert "Noise is 100.0%, over the threshold of 2.0%" in done.stderr
    assert "no case measures Sure" in done.stderr


def test_every_faulty_line_is_named_at_once(evaluate):
    faulty = ["{oops", '{"prompt": "a", "expected": []}', '{"expect": []}', '{"prompt": "a"}']
    done = evaluate("\n".join([*faulty, '{"prompt": "a", "expect": 3}']))
    assert (done.returncode, done.stdout) == (1, "")
    assert all(f"cases.jsonl:{line}: " in done.stderr for line in range(1, 6))
    assert "Did you mean 'expect'?" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no case"), ("- [", "not valid YAML"), ("prompt: a", "not a list of cases")],
)
def test_a_file_without_cases_is_an_error(evaluate, text, message):
    done = evaluate(text, name="cases.yaml")
    assert done.returncode == 1
    assert message in done.stderr


def test_an_unknown_name_is_a_warning_and_a_miss(evaluate):
    done = evaluate('{"prompt": "extract PDF tables", "expect": "pdf-tool"}', "--json")
    assert "cases.jsonl:1: 'pdf-tool' is no skill or task here. Did you mean" in done.stderr
    assert json.loads(done.stdout)["figures"]["first"] == 0


def test_a_task_can_be_expected_of_the_starter_library(evaluate):
    case = '{"prompt": "build a static website", "expect": "static-website"}'
    assert evaluate(case, "--starter", "--min-first=1", "--min-delivered=1").returncode == 0


def test_the_planner_is_measured_when_it_is_switched_on(evaluate):
    with LlmServer() as server:
        server.script({"type": "skill", "name": "pdf-tools"})
        env = {**server.env("openai"), "SKILL_ROUTER_LLM_MODE": "strict"}
        env["SKILL_ROUTER_TIMEOUT_S"] = "30"
        report = json.loads(evaluate(LINES, "--json", env=env).stdout)
    assert (report["figures"]["first"], report["figures"]["noise"]) == (1, 1)
    assert report["llm"]["calls"] == len(server.requests) == len(CASES)


def test_a_prompt_that_yaml_cuts_is_a_warning(evaluate):
    done = evaluate("- prompt: crop image #12 please\n  expect: image-tools\n", name="cases.yaml")
    assert done.returncode == 0
    assert "warning: cases.yaml:1: YAML cuts the prompt at '#'" in done.stderr


def test_a_planner_without_its_model_is_a_warning(evaluate):
    with LlmServer(Failure(404, "The model does not exist")) as server:
        env = {**server.env("openai"), "SKILL_ROUTER_LLM_MODE": "strict"}
        done = evaluate(LINES, env={**env, "SKILL_ROUTER_TIMEOUT_S": "30"})
    assert "SKILL_ROUTER_MODEL" in done.stderr
