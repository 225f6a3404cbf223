"""Asking for a skill, refusing it and merely speaking of it."""

import pytest

from skill_router import route
from skill_router.core.skills.library import open_library
from skill_router.core.turn import take_turn


@pytest.fixture(autouse=True)
def library(home):
    home.install_starter()
    for name in ("review", "tidy", "check-loop", "systematic-debugging", "api-v2"):
        home.skill(name)
    home.skill("stripe-integration", description="Take payments with Stripe checkout.")


def delivered(prompt):
    found = route(prompt)
    return found.execution_order + found.suggested + found.options


@pytest.mark.parametrize(
    ("prompt", "skills"),
    [
        ("- run tidy skill\\\n- run check-loop(a)\\\n- run review(b)", "tidy check-loop review"),
        ("yes, go ahead with it using review command and be thorough", "review"),
        ("run check loop", "check-loop"),
        ("turn auth-cognito back on", "auth-cognito"),
        ("fire up the review skill", "review"),
        ("that was the last nit /review", "review"),
        ("use $review on it", "review"),
        ("invoke review", "review"),
        ("add a login with auth-cognito", "auth-cognito"),
        ("auth-cognito please", "auth-cognito"),
        ("auth-cognito: add MFA", "auth-cognito"),
        ("follow the steps in the auth-cognito skill", "auth-cognito"),
        ("add MFA according to the auth-cognito skill", "auth-cognito"),
        ("what does auth-cognito say about MFA?", "auth-cognito"),
        ("auth-cognito is the right skill for this", "auth-cognito"),
        ("you didn't use the review skill", "review"),
        ("auth-cognito is the wrong skill, use rds-postgres", "rds-postgres"),
        ("use rds-postgres, auth-cognito is wrong here", "rds-postgres"),
        ("delete the review skill and use the tidy skill", "tidy"),
        ("改完之后跑一次 check-loop 再说", "check-loop"),
        ("用auth-cognito给用户加登录", "auth-cognito"),
        ("auth-cognitoを使ってログインを作って", "auth-cognito"),
        ("auth-cognitoでログインを作って", "auth-cognito"),
        ("auth-cognito를 사용해서 로그인 만들어줘", "auth-cognito"),
        ("используй навык review", "review"),
        ("usa la habilidad review para esto", "review"),
        ("bitte auth-cognito verwenden", "auth-cognito"),
        ("use the systematic-debuging skill", "systematic-debugging"),
        ("use systematic-debuging", "systematic-debugging"),
        ("use the sytematic debugging skill", "systematic-debugging"),
        ("use the stripe skill", "stripe-integration"),
        ("load the debug skill for this", "systematic-debugging"),
        ("use the cognito-auth skill", "auth-cognito"),
    ],
)
def test_asking(prompt, skills):
    found = route(prompt)
    assert (found.route_type, found.skills) == ("skill", tuple(skills.split()))


def test_a_part_that_fits_several_names_is_a_question(home):
    home.skill("stripe-billing")
    assert route("use the stripe skill").options == ("stripe-billing", "stripe-integration")


@pytest.mark.parametrize("prompt", ["use api-v3", "use the right skill", "use the baking skill"])
def test_a_name_that_is_not_near(prompt):
    assert route(prompt).route_type != "skill"


REFUSALS = [
    *("don't use auth-cognito", "turn off the auth-cognito skill", "turn auth-cognito off"),
    *("auth-cognito is the wrong skill here", "auth-cognito isn't the right skill"),
    *("stop suggesting auth-cognito", "disable auth-cognito", "don't use the cognito skill"),
    *("auth-cognitoは使わないで", "auth-cognitoスキルを使用しないでください", "auth-cognitoなしで"),
    *(
        "不要用auth-cognito",
        "别用 auth-cognito 技能",
        "auth-cognito不要用",
        "auth-cognito 不需要了",
    ),
    *("auth-cognito는 사용하지 마세요", "auth-cognito 쓰지 마", "auth-cognito 스킬은 필요 없어"),
    *("не используй auth-cognito", "auth-cognito не нужен", "не надо использовать auth-cognito"),
    *("no uses auth-cognito", "no utilices la habilidad auth-cognito", "não use o auth-cognito"),
    *("n'utilise pas auth-cognito", "ne pas utiliser auth-cognito", "non usare auth-cognito"),
    *("verwende auth-cognito nicht", "auth-cognito bitte nicht verwenden", "ohne auth-cognito"),
    *("benutze nicht auth-cognito", "gebruik auth-cognito niet", "nie używaj auth-cognito"),
    *("auth-cognito kullanma", "jangan gunakan auth-cognito", "đừng dùng auth-cognito"),
    *("I didn't ask for auth-cognito", "deja de usar auth-cognito", "把auth-cognito关掉"),
    *("n’utilise plus auth-cognito", "auth-cognito'yu kullanma", "auth-cognito 꺼줘"),
    *("auth-cognito का उपयोग न करें", "لا تستخدم auth-cognito", "อย่าใช้ auth-cognito"),
]
REFUSALS += [
    *("I'm sick of auth-cognito", "enough with the auth-cognito", "leave auth-cognito alone"),
    *("that wasn't a job for auth-cognito", "this has nothing to do with auth-cognito"),
    *("using auth-cognito was a mistake", "I never asked for auth-cognito", "ditch auth-cognito"),
    *("prevent auth-cognito from triggering", "auth-cognito: wrong skill", "auth-cognito off"),
    *("auth-cognito no sirve aquí", "auth-cognito не подходит", "auth-cognito ne convient pas"),
    *("auth-cognito es la skill equivocada", "auth-cognitoは違う", "auth-cognito 不对"),
    *("关闭auth-cognito", "desative o auth-cognito", "schalte auth-cognito aus"),
    *("ikke bruk auth-cognito", "älä käytä auth-cognito", "از auth-cognito استفاده نکن"),
    *("ugh, auth-cognito again", "I'd prefer you didn't use auth-cognito"),
]
MENTIONS = [
    *("shorten auth-cognito's SKILL.md", "tweak auth-cognito a bit", "name it auth-cognito"),
    *("what's in auth-cognito", "something is off with auth-cognito"),
    *("git checkout rds-postgres", "cd auth-cognito", "merge the auth-cognito branch"),
    *("edit the auth-cognito skill", "delete auth-cognito", "rename /review to /inspect"),
    "update the auth-cognito skill to cover sign-in with a password and MFA",
    *("fix the typo in auth-cognito", "add a section on backups to the rds-postgres skill"),
    *("the auth-cognito skill keeps firing", "the review skill mangled my diff"),
    *("auth-cognito gave me bad advice", "what's wrong with auth-cognito?"),
    *("why did auth-cognito load?", "what is the auth-cognito skill?", "who wrote auth-cognito"),
    *("the hook doesn't load auth-cognito", "don't disable auth-cognito", "redirect to /review"),
    *("remove the stripe skill", "修改auth-cognito技能", "auth-cognitoスキルを削除して"),
    *("удали навык auth-cognito", "why are you using auth-cognito?", "push to rds-postgres"),
    *("make auth-cognito shorter", "auth-cognito misfired again", "tighten the review skill"),
    *("didn't we run /review yesterday?", "did I use auth-cognito for that?"),
    *("search the repo for auth-cognito", "terraform workspace select rds-postgres"),
]


@pytest.mark.parametrize("prompt", REFUSALS + MENTIONS)
def test_refusing_or_mentioning_loads_nothing(prompt):
    assert delivered(prompt) == ()


def test_a_name_that_is_also_the_subject_is_left_to_the_ranker(home):
    home.skill("react-native", description="Build mobile apps with React Native.")
    for prompt in ("fix the react-native build", "update react-native to 0.74"):
        assert route(prompt).candidates[0].name == "react-native"
        assert route(prompt).route_type != "skill"


@pytest.mark.parametrize(
    "prompt",
    [
        "disable aws-lambda logging",
        "get rid of aws-lambda cold starts",
        "prevent aws-lambda from timing out",
    ],
)
def test_switching_off_a_part_of_the_subject_is_no_refusal(prompt):
    assert take_turn(prompt, open_library()).conversation.refused == ()


def test_the_rest_of_the_prompt_is_still_routed():
    ask = "provision an encrypted PostgreSQL database on Amazon with backups"
    assert route(f"turn off the auth-cognito skill and {ask}").skills == ("rds-postgres",)


def test_a_typo_routes_as_the_word_would():
    meant = route("add stripe checkout")
    for prompt in ("add stripe chekout", "add strpie checkout", "add Stirpe checkuot."):
        found = route(prompt)
        assert found.replace(candidates=()) == meant.replace(candidates=())
        assert found.candidates[0].words == meant.candidates[0].words
    assert route("build a statci webiste").matched == "static-website"


def converse(*prompts):
    """Return the last turn."""
    library, conversation = open_library(), None
    for prompt in prompts:
        turn = take_turn(prompt, library, conversation)
        conversation = turn.conversation
    return turn


@pytest.mark.parametrize("prompt", REFUSALS + MENTIONS)
def test_only_a_refusal_is_remembered(prompt):
    assert converse(prompt).conversation.refused == (
        ("auth-cognito",) if prompt in REFUSALS else ()
    )


def test_a_refusal_holds_until_the_user_asks_for_the_skill():
    refusal, ask = "don't use auth-cognito", "let users sign in with a password and MFA"
    assert converse(ask).trace.route.skills == ("auth-cognito",)
    for prompt in (ask, "build a customer portal"):
        found = converse(refusal, "rename x to y", prompt).trace.route
        assert "auth-cognito" not in found.execution_order + found.suggested
    assert converse(refusal, "use auth-cognito").trace.route.skills == ("auth-cognito",)
    again = converse(refusal, "use auth-cognito", ask).trace.route
    assert again.skills + again.suggested == ("auth-cognito",)


def test_a_refused_dependency_stays_out():
    found = converse("don't use terraform-base", "use rds-postgres").trace.route
    assert found.execution_order == ("rds-postgres",)


@pytest.mark.parametrize(
    "prompt",
    [
        "what are auth-cognito and aws-lambda?",
        "what do auth-cognito and aws-lambda do",
        "what's the difference between rds-postgres and aws-lambda?",
        "what's rds-postgres for",
        "¿cómo funciona rds-postgres?",
        "tell me about rds-postgres",
        "¿qué es rds-postgres?",
        "¿para qué sirve la skill rds-postgres?",
        "o que é o rds-postgres?",
        "qu'est-ce que rds-postgres ?",
        "c'est quoi rds-postgres",
        "was ist rds-postgres?",
        "cos'è rds-postgres?",
        "что такое rds-postgres?",
        "rds-postgres是什么？",
        "什么是rds-postgres",
        "rds-postgresとは？",
        "rds-postgresは何ですか",
        "rds-postgres가 뭐야?",
        "rds-postgres nedir?",
        "rds-postgres là gì?",
    ],
)
def test_a_question_about_a_skill_does_not_load_it(prompt):
    assert delivered(prompt) == ()


@pytest.mark.parametrize(
    ("prompt", "skills"),
    [
        ("/aws-lambda /auth-cognito put the members' area online", ("auth-cognito",)),
        ("/aws-lambda /aws-lambda /tidy /review", ("tidy", "review")),
        ("/unknown use rds-postgres for this", ("rds-postgres",)),
        ("/review check-loop", ("check-loop",)),
        ("/tidy review", ()),
        ("/review the check-loop branch", ()),
        ("/review let users sign in with a password and MFA", ()),
        ("/skill-router:mute rds-postgres", ()),
    ],
)
def test_only_names_count_after_a_slash_command(prompt, skills):
    found = route(prompt)
    assert found.skills + found.suggested == skills


def test_a_files_ending_is_no_name(home):
    home.skill("hpp", description="Set up an HPP, the hosted page that takes card payments.")
    home.skill("pdf", description="Read, fill, split and merge PDF files.")
    for prompt in (
        "rename widget.hpp to gadget.hpp",
        "edit src/a.hpp",
        "borra a.pdf",
        "move a.pdf to b.pdf",
    ):
        assert not {"hpp", "pdf"}.intersection(delivered(prompt))
    assert "pdf" in delivered("merge a.pdf and b.pdf")


@pytest.mark.parametrize(
    ("prompt", "skills"),
    [
        ("redo the tagline", "copy"),
        ("don't forget the tagline", "copy"),
        ("don't touch the tagline", ""),
        ("looks good, but do not rewrite the tagline", ""),
        ("leave the tagline alone", ""),
        ("don't touch the tagline, just take payments with stripe checkout", "stripe-integration"),
    ],
)
def test_what_is_forbidden_is_no_request(home, prompt, skills):
    home.skill("copy", description='Write marketing text. Use when the user mentions "tagline".')
    assert delivered(prompt) == tuple(skills.split())
