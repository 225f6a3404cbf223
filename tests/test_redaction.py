"""The values that labels give away."""

import pytest

from skill_router.base.redact import REMOVED, redact


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('log in with password="{}" please', "blue monkey river"),
        ("DB_PASSWORD={} ./run", "p@ss&w0rd!xyz"),
        ("DB_PASSWORD_PROD={} ./run", "a(b)c;d"),
        ("log in with password {}, then deploy", "Tr0ub4dor"),
        ("log in with password {} and deploy", "kqzvx"),
        ("my password is {}.", "swordfish"),
        ("the password for the database is {}", "swordfish"),
        ("set the password to '{}' now", "it's a long one"),
        ("the passphrase is “{}”", "blue monkey"),
        ('{{"api_key": "{}", "user": "bob"}}', 'one \\" two'),
        ('{{\\"password\\": \\"{}\\"}}', "blue monkey"),
        ("db:\n  password: {}\n  port: 1", "blue monkey river"),
        ("the password:\n{}\nthanks", "Tr0ub4dor"),
        ('password="{}', "never closed"),
        ("--password {} --verbose", "a&b|c"),
        ("with token {} please", "abc123&def"),
        ("curl -u admin:{} host", "p@ss&w0rd"),
        ("<password>{}</password> <user>bob</user>", "blue monkey"),
        ('set_password("{}")', "blue monkey"),
        ("password - {}", "kqzvx"),
        ("api_key: {}", "kqzvx"),
        ("with password {}", "Spring"),
        ("密码是{}", "hunter2"),
    ],
)
def test_the_whole_value_goes_and_nothing_else(text, secret):
    redacted = redact(text.format(secret))
    assert redacted == text.format(REMOVED) == redact(redacted)


@pytest.mark.parametrize(
    "text",
    [
        "add a password reset flow with password hashing",
        "the password is wrong, and the email and password fields are empty",
        "make the tests pass and count the tokens",
        "the key is to use a keyboard with password-less login",
    ],
)
def test_talk_of_secrets_stays(text):
    assert redact(text) == text
