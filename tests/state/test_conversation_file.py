import json

import pytest

from skill_router.catalog.model import Choice
from skill_router.state.conversation import Conversation, load_conversation, save_conversation
from skill_router.state.question import Question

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
