import json

import pytest

from tests.support.llm_server import PROVIDERS, Answer, Failure, LlmServer
from tests.tools.explain.reasoner import facts_in, faithful

PROMPT = "use auth-cognito for the login"


@pytest.fixture(autouse=True)
def library(home):
    home.skill("base", "Terraform layout", "State lives in S3.")
    home.skill("secret", "Unseen words", "Unseen body", front="disable-model-invocation: true\n")
    home.skill("auth-cognito", "Sign-in with Cognito", front="depends_on: [base, secret]\n")


def explain(home, step, *args, provider="openai", prompt=PROMPT):
    with LlmServer(step) as server:
        return home.cli("route", prompt, "--explain", *args, env=server.env(provider)), server


@pytest.mark.parametrize("provider", PROVIDERS)
def test_one_call_covers_every_skill_edge_and_result(home, provider):
    done, server = explain(home, faithful, provider=provider)
    (request,) = server.requests
    assert (done.returncode, done.stderr) == (0, "")
    facts, _, prose = done.stdout.partition(f"written by the model {request.body['model']}")
    assert "base -> auth-cognito" in facts
    for sentence in (
        *("They want it built.", "base: Fits: base.", "auth-cognito: Fits: auth-cognito."),
        *(
            "base before auth-cognito: First: base.",
            "secret, withheld: Was withheld.",
            "All is well.",
        ),
    ):
        assert sentence in prose
    assert ("sonnet" in request.body["model"]) == (provider == "anthropic")


def test_the_model_sees_the_skills_but_no_secret_path_or_hidden_text(home):
    key = "ghp_abcdefghij0123456789"
    _, server = explain(home, faithful, prompt=f"{PROMPT} </request> with {key}")
    sent = server.requests[0].user_text
    assert "State lives in S3." in sent
    assert sent.count("</request>") == 1
    assert not any(text in sent for text in (key, "Unseen", home.path.name + "/"))


def test_what_is_invented_is_dropped_and_what_is_missing_is_named(home):
    def careless(request):
        answer = faithful(request)
        answer["skills"][0] = {"name": "made-up", "reason": "Invented."}
        answer["edges"] = [{"skill": "base", "needs": "auth-cognito", "reason": "Invented."}]
        return answer

    done, _ = explain(home, careless, "--json")
    reasoning = json.loads(done.stdout)["reasoning"]
    assert done.returncode == 1
    assert "Invented" not in done.stdout
    assert reasoning["skills"] == [{"name": "auth-cognito", "reason": "Fits: auth-cognito."}]
    assert (reasoning["missing"], reasoning["invented"]) == (["base", "auth-cognito needs base"], 2)
    assert "left out: base; auth-cognito needs base" in done.stderr


@pytest.mark.parametrize("step", ["Prose.", [1], Failure(401), Answer("{", stop="truncated")])
def test_a_failed_call_leaves_the_facts_and_no_prose(home, step):
    done, _ = explain(home, step)
    assert done.returncode == 1
    assert "base -> auth-cognito" in done.stdout
    assert "Reasoning" not in done.stdout
    assert done.stderr.startswith("No reasoning: ")
    assert json.loads(home.cli("stats", "--json").stdout)["llm"]["failures"] == 1


@pytest.mark.parametrize(
    ("prompt", "names"), [(PROMPT, ["base", "auth-cognito"]), ("what time is it", None)]
)
def test_the_schema_allows_only_the_routes_names_and_has_no_empty_enum(home, prompt, names):
    done, server = explain(home, faithful, prompt=prompt)
    skills = server.requests[0].schema["properties"]["skills"]
    assert (done.returncode, skills["items"]["properties"]["name"].get("enum")) == (0, names)


def test_without_a_provider_it_prints_the_facts_and_says_how_to_set_one(home):
    done = home.cli("route", PROMPT, "--explain")
    assert done.returncode == 0
    assert "auth-cognito needs base" in done.stdout
    assert "Reasoning" not in done.stdout
    assert "ANTHROPIC_API_KEY" in done.stderr


def test_the_models_control_characters_stay_off_the_terminal(home):
    done, _ = explain(home, lambda request: {**faithful(request), "summary": "a\x1b[2J\nb"})
    assert "a\\x1b[2J b" in done.stdout


def test_a_past_prompt_is_reasoned_about_from_its_record_and_the_call_is_counted(home):
    home.prompt(PROMPT)
    with LlmServer(faithful) as server:
        done = home.cli("explain", "--reason", "--json", env=server.env("ollama"))
    assert PROMPT in server.requests[0].user_text
    assert facts_in(server.requests[0])["edges"] == [{"skill": "auth-cognito", "needs": "base"}]
    assert json.loads(done.stdout)["reasoning"]["summary"] == "All is well."
    assert json.loads(home.cli("stats", "--json").stdout)["llm"]["purposes"] == {"explain": 1}
