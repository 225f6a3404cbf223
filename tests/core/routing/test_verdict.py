"""The one decision: which skill a prompt gets, if any, among those that its evidence speaks for."""

import pytest

from skill_router.core.decision import Circumstances
from skill_router.core.evidence.verdict import THRESHOLDS
from skill_router.core.evidence.words.fields import claims_and_exclusions
from skill_router.core.skills.library import open_library
from skill_router.core.turn import take_turn
from tests.core.words.test_ranker import REQUESTS, SKILLS, UNRELATED
from tests.support.context import deliveries
from tests.support.habits import load
from tests.support.home import write

LATER = Circumstances(last_reply="That is done.")
LISTING = {
    "copywriting": 'Write copy. Use when the user says "tagline", "headline" or "hero section".',
    "pod-doctor": "Diagnose Kubernetes pods that fail: CrashLoopBackOff, OOMKilled, pending.",
    "invoicing": "Bill customers. Use when the user mentions dunning, credit notes or proration.",
    "a11y": "Audit web pages. Triggers on: screen reader, WCAG, focus trap.",
    "sql-schema": "Design SQL schemas and write migrations. Does not tune slow SQL queries.",
}


def library_of(home, skills):
    for name, description in skills.items():
        home.skill(name, description, "Follow the steps.")
    return open_library(str(home.project))


def given(prompt, library, circumstances=None):
    route = take_turn(prompt, library, None, circumstances).trace.route
    return [*route.skills, *route.suggested]


def plugin_skill(home, name, description):
    plugin, _, folder = name.partition(":")
    root = home.skills / f"{plugin}-plugin"
    write(root / ".claude-plugin" / "plugin.json", f'{{"name": "{plugin}"}}')
    write(root / "skills" / folder / "SKILL.md", f"---\ndescription: {description}\n---\n{name}\n")


def test_a_small_library_is_sure_of_its_own_prompts(home):
    library = library_of(home, SKILLS)
    primary = {prompt: take_turn(prompt, library).trace.route.matched for prompt in REQUESTS}
    assert primary == REQUESTS


@pytest.mark.parametrize("name", SKILLS)
def test_a_library_of_one_answers_only_its_own_prompt(home, name):
    library = library_of(home, {name: SKILLS[name]})
    answered = [prompt for prompt in [*UNRELATED, *REQUESTS] if given(prompt, library)]
    assert [REQUESTS.get(prompt) for prompt in answered] == [name]


def test_two_requests_get_two_skills_and_one_gets_one(home):
    library = library_of(home, SKILLS | {"pg-backups": "Back up a PostgreSQL database with cron"})
    two = "make thumbnails of these images and write a Helm chart for Kubernetes"
    assert given(two, library) == ["image-resize", "helm-charts"]
    assert len(given("provision a postgres database on RDS, with backups", library)) == 1


def test_a_keener_sensitivity_has_no_higher_threshold():
    for step in ("plan", "suggest", "load"):
        values = [getattr(THRESHOLDS[name], step) for name in ("eager", "balanced", "quiet")]
        assert values == sorted(values)


def test_a_rival_leaves_the_leader_a_suggestion(home):
    library = library_of(home, SKILLS | {"image-shrink": SKILLS["image-resize"]})
    route = take_turn("crop and compress these images into thumbnails", library).trace.route
    assert (route.skills, len(route.suggested)) == ((), 1)


def test_versions_of_a_skill_are_one_offer_and_the_used_one_stands_for_both(home):
    plugin_skill(home, "alpha:thumbnails", SKILLS["image-resize"])
    plugin_skill(home, "beta:thumbnails", "Crop, resize or compress images, as for thumbnails")
    prompt = "crop and compress these images"
    route = home.route(prompt)
    assert (route["skills"], len(route["candidates"])) == (["alpha:thumbnails"], 1)
    load(home, "earlier", "beta:thumbnails")
    assert deliveries(home.context(prompt)) == {"beta:thumbnails": "inline"}
    why_not = home.cli("route", prompt, "--why-not", "alpha:thumbnails").stdout
    assert "is a version of beta:thumbnails" in why_not
    assert home.route("use the thumbnails skill")["skills"] == ["beta:thumbnails"]
    assert home.route("use alpha:thumbnails")["skills"] == ["alpha:thumbnails"]


def test_one_name_for_two_jobs_is_two_skills(home):
    plugin_skill(home, "azure:deploy-app", "Deploy a web app to Azure App Service")
    plugin_skill(home, "heroku:deploy-app", "Deploy a web app to Heroku")
    library = open_library(str(home.project))
    assert given("deploy the web app to heroku", library) == ["heroku:deploy-app"]
    assert len(take_turn("use deploy-app", library).trace.route.options) == 2


@pytest.mark.parametrize(
    ("prompt", "skills"),
    [
        ("rewrite the tagline too", ["copywriting"]),
        ("hmm, the hero section feels flat", ["copywriting"]),
        ("the pod is in CrashLoopBackOff", ["pod-doctor"]),
        ("ok and proration for upgrades", ["invoicing"]),
        ("thanks. while you are in that file, could you trim the tagline", ["copywriting"]),
        ("the headline is too long", ["copywriting"]),
        ("does it pass WCAG?", ["a11y"]),
        ("the pod is in CrashLoopBackOff. Also rewrite the tagline", ["pod-doctor", "copywriting"]),
        ("move that section up", []),
        ("tune this slow SQL query", []),
    ],
)
def test_what_an_author_lists_counts_in_mid_conversation(home, prompt, skills):
    assert given(prompt, library_of(home, SKILLS | LISTING), LATER) == skills


@pytest.mark.parametrize(
    ("description", "excluded"),
    [
        ("Design schemas. It does not tune queries.", "tune queries"),
        ("Design schemas, but doesn't tune queries.", "tune queries"),
        ("Design schemas. Tuning queries is out of scope.", "Tuning queries"),
        ("Design schemas. Out of scope: tuning queries.", "tuning queries"),
        ("Design schemas. Tuning queries is beyond the scope of this skill.", "Tuning queries"),
        ("Design schemas. Never tunes queries.", "tunes queries"),
        ("Design schemas. It is not a tool to tune queries.", "tune queries"),
        ("Design schemas. Never bypass a foreign key.", ""),
        ("Design schemas. Use when a migration does not apply.", ""),
    ],
)
def test_what_a_description_disclaims_is_no_claim(description, excluded):
    claims, exclusions = claims_and_exclusions(description)
    assert "schemas" in claims and "quer" not in claims
    assert excluded in exclusions and bool(exclusions) == bool(excluded)


def test_a_technical_term_in_a_body_brings_its_skill(home):
    home.skill("pod-doctor", "Diagnose Kubernetes pods.", "Look for ImagePullBackOff.")
    assert given("it says ImagePullBackOff now", library_of(home, SKILLS), LATER) == ["pod-doctor"]


def test_why_not_tells_of_the_half_that_a_second_skill_was_weighed_for(home):
    library_of(home, SKILLS | LISTING)
    prompt = "the pod is in CrashLoopBackOff. Also rewrite the tagline"
    why_not = home.cli("route", prompt, "--why-not", "copywriting").stdout
    assert "asks for two things" in why_not
    assert "rare phrase 0%" not in why_not


def test_why_not_gives_the_real_threshold_and_the_discount_for_later_turns(home):
    library_of(home, SKILLS)
    prompt = "put the images in the footer"
    shown = home.cli("route", prompt, "--after", "Done.", "--why-not", "image-resize")
    assert f"a suggestion takes {THRESHOLDS['balanced'].suggest:.0%}" in shown.stdout
    assert "later turns count for less" in shown.stdout
