import json
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.base import cache, files, places, quickjson, yamlfile
from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import printable
from skill_router.core.settings import read_settings, secret
from skill_router.tools.output import print_json

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


class Point(Record):
    x: int
    y: int = 0


def test_records_are_immutable_values():
    assert Point(1) == Point(x=1, y=0) != Point(1).replace(y=2)
    assert Point(1).as_dict() == {"x": 1, "y": 0}
    with pytest.raises(AttributeError):
        Point(1).x = 2


@pytest.mark.parametrize(("values", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"z": 1})])
def test_records_refuse_wrong_fields(values, named):
    with pytest.raises(TypeError):
        Point(*values, **named)


@given(JSON)
def test_quickjson_agrees_with_json(value):
    assert json.loads(quickjson.dumps(value)) == value == quickjson.loads(json.dumps(value))


@pytest.mark.parametrize("text", ["", "{", "{} x", "[" * 100_000, '{"a": "\x01"}'], ids=len)
def test_quickjson_refuses_what_is_not_json(text):
    with pytest.raises(ValueError):
        quickjson.loads(text)


def test_yaml_scalars_stay_text_and_repeats_are_seen():
    document = yamlfile.parse("a: [no, on, 3.10, 010]\nb: 1\nb: 2\nc: &c {d: e}\nf: {<<: *c}\n")
    assert yamlfile.to_builtin(document) == {
        "a": ["no", "on", "3.10", "010"],
        "b": "2",
        "c": {"d": "e"},
        "f": {"d": "e"},
    }
    assert [(key, key.line) for key in document.repeated] == [("b", 3)]


@pytest.mark.parametrize(
    "source",
    [
        "a: " + "[" * 50_000,
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 40)),
        "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]",
    ],
    ids=["deep", "deep through aliases", "many through aliases", "long through aliases"],
)
def test_yaml_past_a_limit_is_refused(source):
    with pytest.raises(yamlfile.YamlLimitError):
        yamlfile.parse(source)


def test_a_users_file_keeps_its_link_and_mode(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    files.write_user_file(str(link), b"new")
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o640)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_reading_a_pipe_does_not_wait(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(files.UnreadableFile, match="not a regular file"):
        files.read_bytes(str(tmp_path / "pipe"), 10)


@given(st.binary(min_size=1, max_size=4), st.integers(0, 20))
def test_a_damaged_cache_value_reads_as_absent(noise, at):
    packed = cache.pack(("some value", 12345, [1.5]))
    damaged = packed[:at] + noise + packed[at + len(noise) :]
    assert damaged == packed or cache.unpack(damaged) is None


def test_xdg_variables_move_our_folders_when_absolute(home, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("XDG_STATE_HOME", "relative")
    assert places.cache_dir() == str(tmp_path / "elsewhere" / "skill-router")
    assert places.state_dir() == str(home.state)


def test_a_variable_overrides_the_settings_file(home, monkeypatch):
    home.config("llm_mode: off\nquiet: yes\ntimeout_s: 2\n")
    monkeypatch.setenv("SKILL_ROUTER_TIMEOUT_S", "1.5")
    settings, problems = read_settings()
    assert (settings.llm_mode, settings.quiet, settings.timeout_s) == ("off", True, 1.5)
    assert problems == []


def test_a_bad_setting_costs_only_itself(home):
    path = home.config("quiet: true\nllm_mode: always\nsensitivty: eager\ntimeout_s: nan\n")
    settings, problems = read_settings()
    assert (settings.quiet, settings.llm_mode, settings.timeout_s) == (True, "off", 4.0)
    assert [(p.path, p.line) for p in problems] == [(str(path), line) for line in (2, 3, 4)]
    assert "Did you mean 'sensitivity'?" in problems[1].message


def test_the_key_stays_out_of_the_cache(home):
    home.config("api_key: made-up-key\nquiet: true\n")
    assert read_settings()[0].quiet
    assert secret("api_key") == "made-up-key"
    assert not any(b"made-up-key" in path.read_bytes() for path in home.cache.iterdir())


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("use ", "sk-" + "ant-api03-abcdefghijklmnop", " please"),
        ("id=", "AKIA" + "ABCDEFGHIJKLMNOP", ""),
        ("我的密钥是", "ghp_" + "a" * 36, "。"),
        ("DB_PASSWORD=", "hunter2", " ./run"),
        ('{"password": "', "letmein", '"}'),
        ("**", "ghp_" + "a" * 36, "**"),
        ("this—“", "AKIA" + "ABCDEFGHIJKLMNOP", "”"),
        ("", "ff01dba4999266bff87400756e883052", ""),
        ("the password is ", "hunter2", ", ok?"),
        ("curl -u admin:", "letmein", " host"),
        ("mysql -p", "S3cretPass", ""),
        ("--token ", "abc123", ""),
        ("Authorization: Bearer ", "abc123def456ghi", ""),
        ("postgres://app:", "s3cr3t", "@db/main"),
        ("", "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b", "."),
        ("-----BEGIN RSA PRIVATE KEY-----\n", "abcdef", "\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_key_like_strings_are_removed(before, key, after):
    assert key not in redact(before + key + after)


@pytest.mark.parametrize(
    "text",
    [
        "the primary key: customers and their orders",
        "rename AbstractSingletonProxyFactoryBean in src/main/java/com/example/App.java",
        "use migrate-dotnet10-to-dotnet11 and see https://example.com/a?b=c",
        "the key is missing, so run docker -p8080 again",
        "add basic authentication to the token service",
    ],
)
def test_ordinary_text_is_not(text):
    assert redact(text) == text


def test_control_characters_never_reach_the_terminal(capsys):
    hostile = "a\x1b[2J\x9b\u202e\r\x7f\ud800é"
    assert printable(hostile) == r"a\x1b[2J\x9b\u202e\r\x7f\ud800é"
    print_json({"text": hostile})
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable()
    assert json.loads(printed) == {"text": hostile}


def test_a_record_takes_no_field_twice():
    with pytest.raises(TypeError, match="twice"):
        Point(1, x=2)
