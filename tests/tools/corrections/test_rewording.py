import re

import pytest

from skill_router.core.text.rewording import Wording
from tests.support.home import REPO

BROCHURE = "put the brochure online"
STACK = "spin up the staging stack"
REPORT = "send the quarterly sales report to the finance team"


def is_rewording(example, prompt):
    return Wording.of(prompt).likeness_to(Wording.of(example)) is not None


@pytest.mark.parametrize(
    ("example", "prompt"),
    [
        (BROCHURE, "can you put our brochure online"),
        (BROCHURE, "Please put the brochures online now, thanks!"),
        (BROCHURE, "is it possible to put the brochure online"),
        (BROCHURE, "get the brochure online"),
        (BROCHURE, "I need the new brochure put online before Friday"),
        (BROCHURE, "how do I put this brochure online?"),
        (BROCHURE, "The wording is settled and legal has signed. Put the brochure online."),
        (BROCHURE, "put the brochure online, but don't touch the prices"),
        (BROCHURE, "put the brochure online without the prices"),
        (STACK, "could you spin the staging stack up again"),
        (STACK, "spin up staging"),
        (STACK, "spin up a fresh staging stack for me"),
        (REPORT, "send finance the quarterly sales report"),
        (REPORT, "send the monthly sales report to the finance team"),
        ("the gateway pod is in CrashLoopBackOff", "the router pod is in CrashLoopBackOff"),
        ("what does this stack trace mean", "what does that stack trace mean?"),
        ("what does this stack trace mean", "can you tell me what this stack trace means"),
        ("the site doesn't load", "our site won't load"),
        ("ship it", "ok, looks good, ship it please"),
        ("what is this", "What is this?"),
        ("update CHANGELOG.md", "please update docs/CHANGELOG.md"),
        ("把宣传册放到网上", "请帮我把我们的宣传册放到网上吧"),
        ("把宣传册放到网上", "能不能把宣傳冊放到網上？"),
        ("パンフレットを公開して", "パンフレットを公開してもらえますか"),
        ("브로슈어를 온라인에 올려줘", "우리 브로슈어 온라인에 올려줄래?"),
        ("выложи брошюру в интернет", "пожалуйста, выложи нашу брошюру в интернет"),
        ("pon el folleto en la web", "por favor pon nuestro folleto en la web"),
    ],
)
def test_close_rewordings(example, prompt):
    assert is_rewording(example, prompt)


@pytest.mark.parametrize(
    ("example", "prompt"),
    [
        (BROCHURE, "is the printer online?"),
        (BROCHURE, "is the brochure online?"),
        (BROCHURE, "put the printer online"),
        (BROCHURE, "put the brochure in the archive folder"),
        (BROCHURE, "take the brochure offline"),
        (BROCHURE, "delete the online brochure"),
        (BROCHURE, "proofread the online brochure"),
        (BROCHURE, "brochure"),
        (BROCHURE, "who put the brochure online?"),
        (BROCHURE, "never do this: put the brochure online"),
        ("1 and 2", "I see three faults: 1, 2. The rest is right."),
        (BROCHURE, "don't put the brochure online"),
        (BROCHURE, "we should not put our brochure online yet"),
        (BROCHURE, "no need to put the brochure online"),
        (BROCHURE, "put a spellcheck on the brochure parser and compare online payment vendors"),
        (STACK, "tear down the staging stack"),
        (STACK, "spin down the staging stack"),
        (STACK, "what does this stack trace mean"),
        (REPORT, "translate the quarterly sales report for the finance team"),
        ("turn on dark mode", "turn off dark mode"),
        ("the site doesn't load", "the site loads"),
        ("ship it", "does the shop ship to Canada"),
        ("ship it", "don't ship it"),
        ("ship it", "fix it"),
        ("what is this", "what is this function for"),
        ("update CHANGELOG.md", "update main.py"),
        ("fix this:\n```\nKeyError: brochure_id\n```", "fix this:\n```\nsegfault in libpng\n```"),
        ("把宣传册放到网上", "打印机在网上吗"),
        ("把宣传册放到网上", "不要把宣传册放到网上"),
        ("把宣传册放到网上", "别把宣传册放到网上"),
        ("把宣传册放到网上", "把照片放到网上"),
        ("パンフレットを公開して", "パンフレットを公開しないで"),
        ("パンフレットを公開して", "パンフレットを印刷して"),
        ("브로슈어를 온라인에 올려줘", "브로슈어를 온라인에 올리지 마"),
        ("выложи брошюру в интернет", "не выкладывай брошюру в интернет"),
        ("pon el folleto en la web", "no pongas el folleto en la web"),
    ],
)
def test_other_requests(example, prompt):
    assert not is_rewording(example, prompt)


def test_the_manuals_table_holds():
    page = (REPO / "docs/reference/routing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+?) \| (yes|no) \|", page, re.MULTILINE)
    assert len(rows) > 5
    assert [
        (prompt, "yes" if is_rewording(BROCHURE, prompt) else "no") for prompt, _ in rows
    ] == rows
