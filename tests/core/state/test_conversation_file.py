import json
import os

import pytest

from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import (
    Conversation,
    Question,
    load_conversation,
    new_conversation,
    save_conversation,
)

WHOLE = Conversation(
    loaded={"a": "digest"},
    offered=("a", "b"),
    refused=("c",),
    question=Question((Choice("a"), Choice("b")), 5.0),
    checked=True,
)


@pytest.mark.parametrize("damage", ["missing", 7])
@pytest.mark.parametrize("field", ["loaded", "offered", "refused", "question"])
def test_a_missing_or_damaged_field_costs_no_other(tmp_path, field, damage):
    path = tmp_path / "conversation.json"
    save_conversation(str(path), WHOLE)
    stored = {**json.loads(path.read_text()), field: damage, "from_a_later_release": 1}
    path.write_text(json.dumps({key: it for key, it in stored.items() if it != "missing"}))
    default = getattr(Conversation({}), field)
    assert load_conversation(str(path)) == WHOLE.replace(**{field: default})


def test_a_question_with_an_option_of_no_known_kind_is_dropped(tmp_path):
    path = str(tmp_path / "conversation.json")
    save_conversation(path, WHOLE.replace(question=Question((Choice("a", "other"),), 5.0)))
    assert load_conversation(path) == WHOLE.replace(question=None)


def holding(count):
    return new_conversation().replace(offered=tuple(f"skill-{it}" for it in range(count)))


def test_a_record_reads_back_whole_as_it_grows_past_a_page_and_shrinks(tmp_path):
    path = str(tmp_path / "record.json")
    for count in (3, 1, 300, 1000, 2, 0):
        assert save_conversation(path, holding(count))
        assert load_conversation(path) == holding(count)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_saving_never_writes_through_a_link(tmp_path, link):
    other = tmp_path / "other"
    other.write_bytes(b"x" * 4096)
    link(other, tmp_path / "record.json")
    assert save_conversation(str(tmp_path / "record.json"), holding(1))
    assert other.read_bytes() == b"x" * 4096


def test_saving_makes_a_record_private_again(tmp_path):
    path = tmp_path / "record.json"
    save_conversation(str(path), holding(1))
    path.chmod(0o644)
    save_conversation(str(path), holding(2))
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("stored", "read"), [(10**400, 1_000_000), (-5, 0), (2, 2)], ids=["huge", "negative", "plain"]
)
def test_a_count_is_read_as_one_that_can_be_reckoned_with(tmp_path, stored, read):
    path = str(tmp_path / "record.json")
    question = WHOLE.question.replace(attempts=stored)
    save_conversation(path, WHOLE.replace(passed={"a": stored}, question=question))
    conversation = load_conversation(path)
    assert (conversation.passed["a"], conversation.question.attempts) == (read, read)
