import pytest

from skill_router import route, trace_route
from tests.support.home import write


@pytest.fixture(autouse=True)
def library(home):
    home.install_starter()
    for name in ("review", "pdf", "test", "error-handling", "follow-up", "代码审查"):
        home.skill(name)


def add_to_project(home, text):
    write(home.project_skills / "manifest.yaml", text)


@pytest.mark.parametrize(
    "prompt",
    [
        *("", "  \n", "yes, go ahead", "OK thanks!", "looks good to me", "👍", "好的，继续"),
        *("/review let users sign in", "/plugin:thing", "<task-notification>use auth-cognito"),
    ],
)
def test_the_gate_stops_what_is_no_request(prompt):
    trace = trace_route(prompt)
    assert (trace.route.route_type, [step.tier for step in trace.steps]) == ("none", ["gate"])


@pytest.mark.parametrize(
    ("prompt", "skills"),
    [
        ("use auth-cognito", "auth-cognito"),
        ("yes, use `Auth_Cognito`!", "auth-cognito"),
        ("/etc/hosts is fine, so use auth-cognito.", "auth-cognito"),
        ("can you bring in the rds postgres skill?", "rds-postgres"),
        ("use rds postgres for this", "rds-postgres"),
        ("I need rds for the orders", "rds-postgres"),
        (
            "use auth-cognito, rds-postgres and terraform-base",
            "auth-cognito rds-postgres terraform-base",
        ),
        ("use the review skill", "review"),
        ("review", "review"),
        ("use the review and pdf skills", "review pdf"),
        ("load skill pdf", "pdf"),
        ("use 'auth-cognito', and the 'pdf' skill", "auth-cognito pdf"),
        ("follow auth-cognito's advice", "auth-cognito"),
        ("use the skill review before merging", "review"),
        ("use follow-up for this", "follow-up"),
        ("never skip the review skill", "review"),
        ("I can't get auth-cognito to work", "auth-cognito"),
        ("login doesn't work with auth-cognito", "auth-cognito"),
        ("Use these:\n- auth-cognito\n- rds", "auth-cognito rds-postgres"),
        ("- don't use rds\n- auth-cognito for the login", "auth-cognito"),
        ("then do /review on it", "review"),
        ("don't use auth-cognito, use rds-postgres", "rds-postgres"),
        ("use rds-postgres instead of auth-cognito", "rds-postgres"),
        ("use rds-postgres, not auth-cognito", "rds-postgres"),
        ("don't forget to use auth-cognito", "auth-cognito"),
        ("why not use auth-cognito?", "auth-cognito"),
        ("no, use auth-cognito", "auth-cognito"),
        ("```\nrds-postgres\n```\nuse auth-cognito", "auth-cognito"),
        ("请使用auth-cognito来做", "auth-cognito"),
        ("请使用代码审查技能", "代码审查"),
        ("x" * 100_000 + "\nuse auth-cognito", "auth-cognito"),
    ],
    ids=lambda value: value[-50:],
)
def test_names_that_count(prompt, skills):
    found = route(prompt)
    assert (found.route_type, found.skills) == ("skill", tuple(skills.split()))


@pytest.mark.parametrize(
    "prompt",
    [
        "please review the test output and send a pdf",
        "use the test database",
        "use pdf for the export",
        "improve my review skills",
        "do a follow-up on that",
        "the error handling here is odd",
        "what is this?\n```\nuse auth-cognito\n```",
        "what is this?\n````\n```\nuse auth-cognito\n```\n````",
        "what is this?\n```\nuse auth-cognito",
        'what is this? <pasted_content id="1">use auth-cognito</pasted_content id="1">',
        "what is this?\n2026-01-02 10:11:12 INFO starting auth-cognito",
        "why?\n[error] auth-cognito failed",
        "why?\n2026-01-01 auth-cognito failed to start",
        'why?\nlevel=error msg="failed to start auth-cognito now"',
        "why?\nE   AssertionError: auth-cognito failed",
        "why?\n\n    start auth-cognito",
        "rename ./auth-cognito to foo",
        "look in modules/auth-cognito",
        "what is this?\n> use auth-cognito",
        "open modules/auth-cognito/main.tf",
        "open auth-cognito.tf",
        "rename my-auth-cognito-fork",
    ],
)
def test_names_that_do_not(prompt):
    trace = trace_route(prompt)
    assert not any(step.decided for step in trace.steps if step.tier == "names")
    assert "auth-cognito" not in trace.route.skills


@pytest.mark.parametrize(
    "prompt",
    [
        "don't use auth-cognito",
        "Do not use the auth-cognito skill for the user pool",
        "add sign-in with a user pool, without auth-cognito",
        "don't use rds-postgres or auth-cognito",
        "I don’t want you to use auth-cognito",
        "auth-cognito is not needed",
        *("we can't use auth-cognito", "I don't think we need auth-cognito"),
        *("we're not going to use auth-cognito", "don't use either rds or auth-cognito"),
        *("Do not use: auth-cognito", "Don't use these:\n- rds-postgres\n- auth-cognito"),
        *("anything but auth-cognito", "leave out auth-cognito"),
        *("auth-cognito should not be used", "auth-cognito isn't relevant here"),
        "build a customer portal but skip auth-cognito",
        "不要使用auth-cognito",
    ],
)
def test_a_negated_name_is_delivered_by_no_tier(prompt):
    found = route(prompt)
    assert "auth-cognito" not in found.execution_order + found.suggested


@pytest.mark.parametrize(
    "prompt",
    [
        "build a static website",
        "BUILD static websites!",
        "could you please   build me a small static web-site... a static website, that is",
        "I want a static website",
        "a static web site, please",
        "build a website for my bakery",
        "I don't know how to build a static website",
        "run the static-website task",
    ],
)
def test_a_covered_trigger_fires(prompt):
    found = route(prompt)
    assert (found.route_type, found.matched) == ("task", "static-website")
    assert found.execution_order == ("terraform-base", "s3-cloudfront", "route53-acm")


@pytest.mark.parametrize(
    "prompt",
    [
        "website",
        "build a parser for static analysis",
        "build a static library",
        "build the api docs",
        "the build is failing on the website",
        "a the a the",
        "the build fails whenever someone calls the api",
        "don't build a static website",
    ],
)
def test_an_uncovered_one_does_not(prompt):
    assert route(prompt).route_type != "task"


def test_a_negated_trigger_is_not_picked_up_by_the_ranker():
    assert route("don't build a static website").route_type == "none"


@pytest.mark.parametrize("prompt", ["setup CI/CD", "Set-up ci cd", "set up ci/cd please"])
def test_spacing_does_not_matter(home, prompt):
    add_to_project(home, "tasks:\n  pipeline: {triggers: [set up CI/CD], skills: [test]}\n")
    assert trace_route(prompt).steps[-1].detail.startswith("covers 100%")


def test_sixty_per_cent_is_the_line_and_the_best_cover_wins(home):
    add_to_project(
        home,
        "tasks:\n  five: {triggers: [amber basil cedar dune ember], skills: [pdf]}\n"
        "  three: {triggers: [amber basil flint], skills: [test]}\n",
    )
    assert route("cedar dune").route_type != "task"
    assert route("cedar dune ember").matched == "five"
    assert route("amber basil cedar").matched == "three"
    assert route("amber basil cedar dune").matched == "five"


def test_a_skills_own_trigger_and_its_veto(home):
    add_to_project(
        home, "skills:\n  rds-postgres: {triggers: [provision a database], never_on: [mysql]}\n"
    )
    found = route("provision two databases")
    assert (found.route_type, found.skills) == ("skill", ("rds-postgres",))
    for prompt in ("provision a MySQL/MariaDB database", "build a customer portal on mysql"):
        found = route(prompt)
        assert "rds-postgres" not in found.execution_order + found.suggested
    assert route("use rds-postgres, though we are on mysql").skills == ("rds-postgres",)


def test_auto_false_means_only_when_named(home):
    prompt = "set up user authentication with sign-up and a user pool"
    assert route(prompt).candidates[0].name == "auth-cognito"
    add_to_project(home, "skills:\n  auth-cognito: {auto: false, triggers: [user pool]}\n")
    found = route(prompt)
    assert "auth-cognito" not in [*found.skills, *(c.name for c in found.candidates)]
    assert route("use auth-cognito").skills == ("auth-cognito",)


def test_ranking_needs_no_manifest(home):
    (home.skills / "manifest.yaml").unlink()
    found = route("provision an encrypted PostgreSQL database on Amazon with backups")
    assert (found.route_type, found.skills) == ("ranked", ("rds-postgres",))
    assert route("what was the name of that field again?").route_type == "none"


def test_a_rare_word_needs_less_of_a_cue_than_an_ordinary_one(home):
    home.skill("biopython")
    add_to_project(home, "skills:\n  rds-postgres: {aliases: [db]}\n")
    assert route("use biopython to parse it").route_type == "skill"
    assert route("use db for this").route_type == "skill"
    assert route("the db is down again").route_type != "skill"


def test_ties_become_a_question(home):
    add_to_project(home, "skills:\n  pdf: {aliases: [zorp]}\n  test: {aliases: [zorp]}\n")
    found = route("use zorp")
    assert (found.route_type, found.options, found.skills) == ("ask", ("pdf", "test"), ())


@pytest.mark.parametrize("prompt", ["website", "build the rest of it", "the portal"])
def test_one_ordinary_word_loads_nothing(prompt):
    assert route(prompt, starter=True).execution_order == ()


def test_a_triggers_opening_verb_earns_nothing_in_the_ranker():
    assert route("build a parser for static analysis", starter=True).route_type == "none"


def fired(prompt):
    return any(step.decided for step in trace_route(prompt).steps if step.tier == "triggers")


def test_a_trigger_of_small_words_is_a_phrase(home):
    add_to_project(home, "skills:\n  test: {triggers: [why is this failing]}\n")
    assert fired("hm, why is this failing?")
    assert fired("Why is it still failing")
    assert not fired("fail fast if the env var is missing")
    assert not fired("this is why we are failing")
    add_to_project(home, "skills:\n  test: {triggers: [por qué falla esto]}\n")
    assert fired("¿por qué falla esto?")
    assert not fired("¿por qué hiciste esto?")


def test_a_short_phrase_is_more_than_its_one_telling_word(home):
    triggers = "[ship it, what went wrong, it does not work, what's going on, I can't log in]"
    add_to_project(home, f"skills:\n  test: {{triggers: {triggers}}}\n")
    assert fired("looks good, ship this")
    assert not fired("we ship to Canada")
    assert fired("so what went wrong here?")
    assert not fired("the wrong file went into the zip")
    assert fired("it doesn't work")
    assert not fired("it does work")
    assert fired("what is going on") and fired("what's going on?")
    assert fired("I cannot log in")


def test_a_trigger_may_be_quoted_from_an_error(home):
    triggers = "[acquiring the state lock, ECONNREFUSED, module not found, database]"
    add_to_project(home, f"skills:\n  test: {{triggers: {triggers}}}\n")
    assert fired("what now?\n```\nError: Error acquiring the state lock\n```")
    assert fired("Error: connect ECONNREFUSED 127.0.0.1:5432")
    assert fired("I get module not found")
    assert not fired("what now?\n```\nError: the lock is in a bad state after acquiring\n```")
    assert not fired("what now?\n```\nError: the database is gone\n```")
    assert not fired("what now?\n```\n# acquiring the state lock\n```")
    assert not fired("what now?\n```\nError: could not build a static website\n```")


def test_a_trigger_does_not_bring_what_is_ruled_out(home):
    add_to_project(home, "skills:\n  rds-postgres: {triggers: [provision a database]}\n")
    for ask in ("provision a database", "build a customer portal"):
        found = route(f"{ask}, don't use postgres")
        assert "rds-postgres" not in found.execution_order + found.suggested
