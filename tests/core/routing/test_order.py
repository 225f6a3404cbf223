import json
import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

from skill_router import route, trace_route
from tests.support.context import deliveries
from tests.support.home import write

NAMES = [f"skill-{letter}" for letter in "abcdef"]


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(NAMES), st.lists(st.sampled_from(NAMES), max_size=3)))
def test_dependencies_precede_their_dependants_unless_in_a_cycle(home, graph):
    shutil.rmtree(home.skills, ignore_errors=True)
    for name in NAMES:
        home.skill(name)
    home.manifest(json.dumps({"skills": {n: {"depends_on": d} for n, d in graph.items()}}))

    def reachable(start):
        seen, pending = set(), [start]
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += graph.get(name, [])
        return seen

    order = route("use skill-a and skill-b").execution_order
    assert sorted(order) == sorted(reachable("skill-a") | reachable("skill-b"))
    for name in order:
        for needed in graph.get(name, []):
            assert order.index(needed) < order.index(name) or name in reachable(needed)


def test_front_matter_names_skills_and_packages_alike(home):
    path = home.skill("the-app", front="dependencies: [numpy>=2, the-base, the-app]\n")
    home.skill("the-base")
    trace = trace_route("use the-app")
    assert trace.route.execution_order == ("the-base", "the-app")
    assert [(edge.path, edge.line) for edge in trace.edges] == [(str(path), 4)]
    assert (
        home.prompt("use the-app")["systemMessage"]
        == "skill-router: loaded the-base, the-app, because the request names it"
    )


def test_a_hidden_skill_is_not_even_a_dependency(home):
    home.skill("the-app", front="depends_on: [by-flag, by-setting]\n")
    home.skill("by-flag", front="disable-model-invocation: true\n")
    home.skill("by-setting")
    write(home.cfg / "settings.json", '{"skillOverrides": {"by-setting": "off"}}')
    context = home.context("use the-app, by-flag and by-setting")
    assert deliveries(context) == {"the-app": "inline"}
    assert "by-" not in context


def test_a_very_long_chain_is_ordered(home):
    for number in range(140):
        home.skill(f"link-{number}", front=f"depends_on: [link-{number + 1}]\n")
    assert route("use link-0").execution_order == tuple(f"link-{n}" for n in range(139, -1, -1))
