import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_router.core.text import gate
from skill_router.core.text.reading import read_prompt

ASK = "let users sign in with a password"
OPENED = "<ide_opened_file>The user opened the file /w/notes.md in the IDE.</ide_opened_file>"
SUMMARY = "This session is being continued from a previous conversation. Summary:\nuse zorp"
ENCLOSED = [
    OPENED,
    "<ide_selection>The user selected lines 1 to 2 from /w/a.py:\nuse zorp</ide_selection>",
    "<system-reminder>\nuse zorp\n```\n</system-reminder>",
    '<agent-message from="w">use zorp</agent-message>',
    "<never_seen_before a='1'><b>use zorp</b></never_seen_before>",
    "<selection>use zorp</selection>",
    "<editorContext>use zorp</editorContext>",
    '<message from="w">use zorp</message>',
    "[SYSTEM NOTIFICATION] zorp ended\n<task-notification>use zorp</task-notification>",
    "[SYSTEM NOTIFICATION - NO INPUT]\nzorp\n\n<task-notification>a</task-notification>",
    f"{SUMMARY}\nPlease continue the conversation from where we left it off.",
    "# Context from my IDE setup:\n\n## Open tabs:\n- zorp\n\n## My request for Codex:",
    "# Context from my IDE setup:\n\n## Active selection of the file:\nuse zorp\n## My request:",
    "# Files mentioned by the user:\n\n## zorp.md: /w/zorp.md\n\n## My request for Codex:",
    "# Files mentioned by the user:\n\n## zorp.md: /w/zorp.md\n",
    "The user sent a new message while you were working:",
    "[Request interrupted by user for tool use]",
]
OPEN_ENDED = [
    "Stop hook feedback:\n[check.sh]: use zorp\n\nThen run it again.",
    "PostToolUse:Edit hook blocking error: use zorp",
    SUMMARY,
    "<task-notification>use zorp",
    "[Automated message]\nuse zorp",
]


@pytest.mark.parametrize("machine", ENCLOSED)
def test_machine_text_is_taken_out_wherever_it_stands(machine):
    for text in (f"{machine}\n{ASK}", f"{ASK}\n{machine}", f"{machine}\n{ASK}\n\n{machine}"):
        prompt = read_prompt(text)
        assert (prompt.typed, prompt.request, prompt.gated) == (ASK, ASK, "")


@pytest.mark.parametrize("machine", ENCLOSED + OPEN_ENDED)
def test_machine_text_alone_is_no_request(machine):
    assert read_prompt(machine).gated == gate.NOTIFICATION
    assert read_prompt(f"{ASK}\n\n{machine}").typed == ASK


@pytest.mark.parametrize(
    "wrapping",
    [
        '<channel source="plugin:telegram:telegram" user="u">{}</channel>',
        '<scheduled-task name="zorp" file="/w/SKILL.md">\nThis is an automated run.\n\n{}',
        "<scheduled-task>{}</scheduled-task>",
        "<heartbeat><automation_id>zorp</automation_id><instructions>{}</instructions></heartbeat>",
        "[SCHEDULED TASK - AUTOMATED FIRING]\nThis is a copy of the stored prompt.\n\n{}",
        "# Context from my IDE setup:\r\n## Active file: zorp.md\r\n## My request: {}",
        "Stop hook feedback: 2 warnings\n\n{}",
        "Stop hook feedback:\n[lint]: use zorp\n\nFix them.\n\n{}",
    ],
)
def test_the_users_words_are_found_in_what_carries_them(wrapping):
    assert read_prompt(wrapping.format(ASK)).request == ASK


def test_machine_text_may_share_the_persons_line():
    for machine in (OPENED, "[SYSTEM NOTIFICATION] <task-notification>a</task-notification>"):
        assert read_prompt(f"{machine}{ASK} {machine}").typed == ASK


def test_the_gate_reads_what_is_left():
    assert read_prompt(f"{OPENED}ok thanks").gated == gate.ACKNOWLEDGEMENT
    assert read_prompt(f"{OPENED} /review").gated == gate.SLASH_COMMAND
    assert read_prompt(f"{OPENED}<user_query>{ASK}</user_query>").typed == ASK
    assert read_prompt(f"<bug_report>{ASK}</bug_report>").request == ASK


@pytest.mark.parametrize(
    "text",
    [
        "what does the <system-reminder> tag mean for my login hook",
        "<system-reminder> tags keep turning up in my logs",
        "parse `<task-notification>done</task-notification>` for me",
        "parse this\n```\n<system-reminder>a</system-reminder>\nStop hook feedback: b\n```",
        "Stop hook feedback: why do I keep getting it?",
        "centre <div>this</div> and <NavBar>that</NavBar> if a < b and c > d",
        "[URGENT] add a login",
        "[system design](docs/a.md) needs a diagram",
    ],
)
def test_a_person_who_speaks_of_tags_is_heard(text):
    prompt = read_prompt(text)
    assert (prompt.typed, prompt.gated) == (text, "")


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (f"{OPENED}fix it", ["/w/notes.md"]),
        ("<ide_selection>Lines 1 to 2 from /w/a.py:\nos.path</ide_selection>why", ["/w/a.py"]),
        (
            "see @src/App.tsx:12, `infra/main.tf` and @docs/.",
            ["src/App.tsx", "infra/main.tf", "docs/"],
        ),
        ("修改config.yaml和Dockerfile", ["config.yaml", "Dockerfile"]),
        ("set up CI/CD for Node.js 3.10, e.g. as on example.com or https://a.b/c.md", []),
    ],
)
def test_paths(text, paths):
    assert list(read_prompt(text).paths) == paths


@pytest.mark.parametrize(
    "paste",
    [
        "TypeError: zorp is not a function",
        "2026-01-02 10:11:12 zorp stopped\nzorp will restart\n[warn] zorp gone",
        "import zorp\nx = zorp.load()\ndef run():\n    return x",
        "const a = zorp();\nif (a) {\n  go(a);\n}",
    ],
)
def test_an_unfenced_paste_is_not_the_users_words(paste):
    prompt = read_prompt(f"why this?\n{paste}\nplease explain")
    assert prompt.pasted == paste
    assert [token.text for token in prompt.tokens] == ["why", "this", "please", "explain"]


def test_words_between_two_pastes_are_the_users():
    prompt = read_prompt("ERROR one\n\nnow tune the query\n\nERROR two\nERROR three")
    assert prompt.request == "now tune the query"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("set up a database with backups, don't use postgres", "postgres"),
        ("add structured logging, this is golang not python", "python"),
        ("add logging, this is not a Python project", "python"),
        ("add logging. This isn't python", "python"),
        ("add a database, but not a postgres database", "postgres"),
        ("add a cache without redis, memcached or valkey", "redis memcached valkey"),
        ("use vue instead of react for the form", "react"),
        ("add a queue, no kafka please", "kafka"),
        ("we're not using spring here", "spring"),
        ("add a queue; kafka is not needed", "kafka"),
        ("add a queue. Kafka is not an option", "kafka"),
        ("add a queue (no kafka)", "kafka"),
        ("add a queue, it must not be kafka", "kafka"),
        ("add a queue that isn't kafka", "kafka"),
        ("add a queue, do not go with kafka", "kafka"),
        ("add logging, it's not python", "python"),
        ("crea una base de datos, no uses postgres", "postgres"),
        ("настрой базу без postgres", "postgres"),
        ("postgresは使わないでデータベースを作って", "postgres"),
        ("建一个数据库，不要用postgres", "postgres"),
        ("postgres 말고 데이터베이스 만들어줘", "postgres"),
    ],
)
def test_ruled_out_words_leave_the_request(text, words):
    prompt = read_prompt(text)
    assert prompt.ruled_out == tuple(words.split())
    assert not any(word in prompt.request.lower() for word in prompt.ruled_out)


@pytest.mark.parametrize(
    "text",
    [
        "migrate the table without downtime",
        "rename it without breaking the api",
        "the query is not using the index",
        "the page doesn't load images",
        "login not working, module not found",
        "the layout is not responsive",
        "how to avoid sql injection",
        "there is no index on orders",
        "why not use postgres?",
        "I can't get postgres to start",
        "no, postgres",
    ],
)
def test_most_negations_rule_nothing_out(text):
    prompt = read_prompt(text)
    assert (prompt.ruled_out, prompt.request) == ((), text)


PIECES = "<a-b> </a-b> < > [ ] ``` \n , . ... "
PIECES += "not use without or 不要 用 は で 使わない x / @ - 1. İ ' \\"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " "]), max_size=12).map("".join))
def test_any_text_can_be_read(text):
    prompt = read_prompt(text)
    places = [place for token in prompt.tokens for place in (token.start, token.end)]
    assert places == sorted(places)
