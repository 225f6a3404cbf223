import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.clarify.reply import read_reply
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import Question
from skill_router.core.text.reading import read_prompt

OPTIONS = {
    "rds-postgres": "A PostgreSQL database on RDS",
    "dynamo-table": "A serverless key-value database",
    "redis-cache": "An in-memory store for sessions",
}
QUESTION = Question(tuple(map(Choice, OPTIONS)), 0)


def hear(reply, question=QUESTION):
    verdict = read_reply(
        read_prompt(reply), question, list(OPTIONS.values())[: len(question.options)]
    )
    return verdict and (verdict.index + 1 if verdict.action == "select" else verdict.action)


MEANINGS = {
    1: [
        "1",
        "one",
        "option one",
        "the first one",
        "#1",
        "RDS Postgres",
        "postgres",
        "rds-postgers",
    ],
    2: [
        *("2", "2.", "the second pls", "go with the second option", "number two", "how about 2?"),
        *("no, the second", "option 2, and keep it small", "the serverless one", "dynamo tabel"),
        *("use dynamo-table and add an index on email", "not rds-postgres, dynamo-table", "第二个"),
    ],
    3: ["last", "the last one", "3rd", "the one that handles sessions", "redis please", "reddis"],
    "dismiss": ["never mind", "Cancel.", "no", "no thanks", "none of these", "oh, forget it"],
    "describe": ["what's the difference?", "what does the second one do?", "which is better?"],
    "unclear": ["yes", "yes, go ahead", "ok", "7", "not the first", "not the postgres one"],
    "reroute": [
        *("add a second database", "first, run the tests", "never mind, fix the login bug"),
        *("what is the capital of France?", "write unit tests for the parser", "fix the typo"),
        "the nightly job crashed again because someone renamed its bucket",
        *("commit and push", "add 2 columns"),
    ],
    None: ["hmm", "banana", "that one", "the database one", "the one about money", "dunno"],
}


@pytest.mark.parametrize(
    ("reply", "meaning"), [(reply, meaning) for meaning, all_ in MEANINGS.items() for reply in all_]
)
def test_what_a_reply_means(reply, meaning):
    assert hear(reply) == meaning


@pytest.mark.parametrize(
    "reply",
    [
        *("2 sounds good", "the second is fine", "I think the 2nd one is best", "no the second"),
        *("the second one and add an index", "not the first, the second", "2. Also add backups"),
        *("let's go with #2 then", "can you use the second one", "could we go with 2?"),
        *("can you use dynamo-table", "dynamo is fine", "let's use dynamo for this project"),
        "dynamo, not redis",
    ],
)
def test_a_choice_may_come_with_more(reply):
    assert hear(reply) == 2


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("I don't need dynamo-table", "unclear"),
        ("is dynamo-table free?", "describe"),
        ("is dynamo-table better than rds-postgres?", "describe"),
        ("can you explain the second one?", "describe"),
        *(
            (reply, None)
            for reply in ("give me a second", "one second", "do it first", "-1", "1, 2")
        ),
        *(
            (reply, None)
            for reply in ("purple monkey dishwasher", "I am not sure which is cheaper")
        ),
        *(
            (reply, "dismiss")
            for reply in ("nah forget it", "cancel it", "I don't want any of these")
        ),
        *((reply, "reroute") for reply in ("the login page is broken", "what time is it?")),
    ],
)
def test_what_only_looks_like_a_choice(reply, meaning):
    assert hear(reply) == meaning


@pytest.mark.parametrize("reply", ["not the first", "not rds-postgres"])
def test_turning_down_one_of_two_picks_the_other(reply):
    assert hear(reply, QUESTION.replace(options=QUESTION.options[:2])) == 2


@pytest.mark.parametrize(
    ("reply", "meaning"), [("yes", 3), ("yep, that one", 3), ("no", "unclear")]
)
def test_a_confirmation_takes_yes_or_no(reply, meaning):
    assert hear(reply, QUESTION.replace(confirming=2)) == meaning


@given(
    st.text()
    | st.lists(st.sampled_from(["not", "the", "0", "²", "last", ",", "one"])).map(" ".join)
)
def test_no_reply_selects_what_was_not_offered(reply):
    assert hear(reply) in MEANINGS
