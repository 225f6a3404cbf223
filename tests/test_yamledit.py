import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.tools.editors.yamledit import Uneditable, YamlEditor, values_of

KEY = ("tasks", "shop")
TASK = {"description": "Café 店: no", "triggers": ["no", "3.10"], "skills": ["db"]}
LAYOUTS = [
    "",
    "# only a comment\n",
    "---\n",
    "---\nversion: 1\n...\n",
    "tasks:\n  a:\n    skills:\n    - x\n\n# About skills\nskills:\n  x: {auto: no}  # why\n",
    "tasks:\n    a:\n        description: |\n            # text\n\n            more\n# end\n",
    "  version: 1\n  tasks:\n    a: {skills: [x]}\n",
    "tasks:  # none yet\nskills:\n",
    "'tasks': {a: {skills: [x]}}  # flow\n",
    "tasks: {\n  a: {skills: [x]},\n}\n",
    '{"version": 1, "tasks": {"a": {"skills": ["x"]}}}\n',
    "{}\n",
    "tasks:\n  a: &a\n    skills: [x]\n  b: *a\n",
    "tasks:\n  a: {}\ntasks:\n  b: {}\n",
    "# 😀 é\ntasks:\n  a:\n    description: 😀 日本\n",
]


def edit(data, changes):
    editor = YamlEditor(data)
    for keys, value in changes.items():
        editor.set(keys, value)
    return editor.result()


def edited(text, method, *arguments):
    editor = YamlEditor(text.encode())
    getattr(editor, method)(*arguments)
    return editor.result().decode()


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_entry_comes_changes_and_goes_leaving_every_other_byte(text, newline):
    original = text.replace("\n", newline).encode()
    added = edit(original, {KEY: TASK})
    assert values_of(added)["tasks"]["shop"] == TASK
    remaining = iter(added)
    assert all(byte in remaining for byte in original)
    if original and newline != "\n":
        assert b"\n" not in added.replace(newline.encode(), b"")
    changed = edit(added, {KEY: {"skills": ["web"]}})
    assert values_of(changed)["tasks"]["shop"] == {"skills": ["web"]}
    if text != "{}\n":
        assert edit(changed, {KEY: None}) == original


@pytest.mark.parametrize("text", ["tasks: {}  # c", "tasks: ~ # c", "# c", "tasks:\n  a: |\n   c"])
def test_empty_sections_and_missing_line_ends(text):
    added = edit(text.encode(), {KEY: TASK})
    assert values_of(added)["tasks"]["shop"] == TASK
    assert b" c\n" in added


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_the_encoding_is_kept(encoding):
    original = "# café\ntasks:\n  a: {skills: [x]}\n".encode(encoding)
    added = edit(original, {KEY: TASK})
    assert added.startswith(original)
    assert "  shop:\n" in added.decode(encoding)
    assert values_of(added)["tasks"]["shop"] == TASK


def test_a_comment_inside_a_deleted_entry_stays():
    text = b"tasks:\n  shop:\n    # mine\n    skills: [db]\n"
    assert edit(text, {KEY: None}) == b"tasks:\n    # mine\n"


@pytest.mark.parametrize("text", ["- a\n", "tasks: [a]\n", "a: &x {b: {}}\ntasks: *x\n", "a: 'b"])
def test_what_cannot_be_edited_safely_is_refused(text):
    with pytest.raises(Uneditable):
        edit(text.encode(), {KEY: TASK})


@given(name=st.text(min_size=1, max_size=30), text=st.text(), flow=st.booleans())
def test_a_sources_text_stays_text(name, text, flow):
    original = json.dumps({"tasks": {}}) if flow else "version: 1\n"
    value = {"description": text, "triggers": [text]}
    assert values_of(edit(original.encode(), {("tasks", name): value}))["tasks"] == {name: value}


LIST = ("a", "b", "list")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "a:\n  b:\n    list: [new one]\n"),
        ("a:\n    c: 1 # c\n", "a:\n    c: 1 # c\n    b:\n        list: [new one]\n"),
        ("a:\n  b: {c: 1}\n", 'a:\n  b: {c: 1, "list": ["new one"]}\n'),
        ("a:\n  b:\n    list: [x]  # c\n", "a:\n  b:\n    list: [x, new one]  # c\n"),
        ('{"a": {"b": {"list": ["x"]}}}', '{"a": {"b": {"list": ["x", "new one"]}}}'),
        ("a:\n b:\n  list:\n  - x # c\nz:\n", "a:\n b:\n  list:\n  - x # c\n  - new one\nz:\n"),
        ("a:\n b:\n  list:\n   - |\n    x\n", "a:\n b:\n  list:\n   - |\n    x\n   - new one\n"),
    ],
)
def test_an_item_comes_and_goes_in_the_style_of_its_list(before, after, newline):
    if before:
        before, after = before.replace("\n", newline), after.replace("\n", newline)
    assert edited(before, "append", LIST, "new one") == after
    assert edited(after, "append", LIST, "new one") == after
    assert edited(after, "remove", LIST, "new one") == before
    assert edited(before, "remove", LIST, "new one") == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("k: [x, y, x]\n", "k: [y]\n"),
        ("k:\n- x  # why\n- y\n", "k:\n# why\n- y\n"),
        ("k:\n- 'x'\nz: 1\n", "z: 1\n"),
        ("k: x\nz: 1\n", "z: 1\n"),
        ("k: [\n  y, # why,\n  x\n]\n", "k: [\n  y, # why,\n  \n]\n"),
    ],
)
def test_removing_an_item_keeps_the_comments(before, after):
    assert edited(before, "remove", ("k",), "x") == after


def test_a_lone_value_becomes_a_list():
    assert edited("k: x  # c\n", "append", ("k",), "y") == "k: [x, y]  # c\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# c\nmode:   'on'  # why\nz: 1\n", '# c\nmode:   "off"  # why\nz: 1\n'),
        ("mode: # why\n", 'mode: "off" # why\n'),
        ("{z: 1, mode: on}", '{z: 1, mode: "off"}'),
        ("z: 1", 'z: 1\nmode: "off"\n'),
        ("mode: |\n  a # text\n  # more\nz: 1\n", 'mode: "off"\nz: 1\n'),
        ("a: &x on\nmode: *x\n", 'a: &x on\nmode: "off"\n'),
    ],
)
def test_a_scalar_is_set_in_place(before, after):
    assert edited(before, "set", ("mode",), "off") == after


def test_a_list_shared_through_an_anchor_is_refused():
    with pytest.raises(Uneditable):
        edited("a: &x [one]\nb: *x\n", "append", ("b",), "two")


@given(item=st.text(), start=st.sampled_from(["k: [a]\n", "k:\n- a\n", '{"k": ["a"]}', "k: a"]))
def test_an_item_stays_text(item, start):
    added = edited(start, "append", ("k",), f"{item}.")
    assert values_of(added.encode()) == {"k": ["a", f"{item}."]}


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        ("\ufeff# c", "utf-16-be"),
        ("\ufeff# c", "utf-32-be"),
        ("# Это мой список навыков, и он будет расти", "cp1251"),
        ("# これは私のスキルの一覧です。", "cp932"),
        ("# plain", "ascii"),
    ],
)
def test_any_text_can_be_added_in_any_encoding(start, encoding):
    original = f"{start}\r\nk: [a]\r\n".encode(encoding)
    added = edit(original, {("new",): "é 日本 😀"})
    assert added.startswith(original)
    assert values_of(added) == {"k": ["a"], "new": "é 日本 😀"}
