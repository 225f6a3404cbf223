import pytest

from skill_router.core.text.reading import read_prompt
from skill_router.core.text.request import two_asks

ASK = "tune this slow postgres query"
PASTES = {
    "stamped log": "2026-01-02 10:11:12 pod evicted\n" * 300,
    "levelled log": "[info] pod evicted\nthe pod will be restarted soon\n" * 50 + "[warn] pod gone",
    "java trace": "\tat com.example.Pod.run(Pod.java:10)\n" * 50,
    "traceback": 'Traceback (most recent call last):\n  File "a", line 1\n    pod()\nOSError: pod',
    "fence": "```yaml\nkind: pod\n```",
    "paste": '<pasted_content id="1">\nthe pod was evicted\n</pasted_content id="1">',
}


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
@pytest.mark.parametrize("layout", ["{ask}\n{paste}", "{paste}\n{ask}"])
def test_a_paste_is_not_the_request(layout, paste):
    assert read_prompt(layout.format(ask=ASK, paste=paste)).request.strip() == ASK


@pytest.mark.parametrize("rest", [PASTES["stamped log"], "```\npod", '<pasted_content id="1">pod'])
def test_a_paste_may_start_on_the_same_line_and_never_end(rest):
    assert read_prompt(f"{ASK}: {rest}").request.strip() == f"{ASK}:"


@pytest.mark.parametrize("lead", ["", "please do this:", "see below"])
def test_a_prompt_that_only_points_at_a_paste_is_routed_on_it(lead):
    paste = f'<pasted_content id="1">\n{ASK}\n{PASTES["stamped log"]}</pasted_content>'
    assert read_prompt(f"{lead}\n{paste}").request.strip() == ASK


@pytest.mark.parametrize("gap", [":\n", "\n\n"])
def test_a_long_text_of_no_known_kind_gives_way_to_the_line_that_introduces_it(gap):
    assert read_prompt(ASK + gap + "the pod was evicted again\n" * 200).request.rstrip(":") == ASK


def test_prose_over_several_lines_is_kept():
    text = "Three things:\n1. add a cache\n2. write the docs for v2.1\n- ship it by 10:30\nThanks"
    assert read_prompt(text).request == text


@pytest.mark.parametrize(
    ("prompt", "request_"),
    [
        ("open infra/terraform/report.pdf", "open report.pdf"),
        ("set up CI/CD and A/B tests", "set up CI/CD and A/B tests"),
        ("don't use Redis, add a cache", "add a cache"),
        ("add a cache without using Redis or Memcached", "add a cache"),
    ],
)
def test_folders_and_refusals_are_left_out(prompt, request_):
    assert read_prompt(prompt).request == request_


def test_a_second_ask_needs_a_plain_turn():
    assert two_asks("fill the form and write a Dockerfile") == (
        "fill the form",
        "write a dockerfile",
    )
    assert two_asks("extract text and tables from files") is None
