import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.remote.llm.jsontext import extract_json


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 1}', {"a": 1}),
        ("[]", []),
        ('```json\n{"a": "```"}\n```', {"a": "```"}),
        ('Not {"b": 2} but\n```\n{"a": 1}\n```', {"a": 1}),
        ('See [1] and {braces}: {"a": 1}. Done.', {"a": 1}),
        ('Found: [{"a": 1}]', [{"a": 1}]),
        ('<think>{"b": 2}</think>{"a": 1}', {"a": 1}),
        ('{"a": NaN}', {"a": None}),
        ('{"outer": {"a": 1}, "cut', None),
        ("42", None),
        pytest.param("[" * 100_000, None, id="deep"),
    ],
)
def test_extract_json(text, value):
    assert extract_json(text) == value


@given(st.dictionaries(st.text(), st.text()), st.sampled_from(["%s", "So:\n```json\n%s\n```\nOK"]))
def test_any_object_is_recovered(value, frame):
    assert extract_json(frame % json.dumps(value)) == value
