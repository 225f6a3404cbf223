import pytest

from skill_router.hosts import DEFAULT_HOST, HOST_NAMES
from tests.support.home import write
from tests.tools.add.sources import snapshot


@pytest.mark.parametrize("scope", [[], ["--project"]])
@pytest.mark.parametrize("host", [name for name in HOST_NAMES if name != DEFAULT_HOST])
def test_another_host_gets_skills_that_it_routes(run, home, source, host, scope):
    folder = run("add", source, "--host", host, *scope, "--yes", "--json")["skills"][0]["folder"]
    assert folder.startswith(str(home.project if scope else home.path))
    assert not home.skills.exists() and not home.project_skills.exists()
    route = home.route("open a webshop", "--host", host)
    assert route["execution_order"] == ["base", "db", "web"]
    write(source / "skills/web/SKILL.md", "New.")
    assert "Updated web" in run("update", "--host", host, "--yes")
    if not scope:
        assert "add --host" in run("remove", "web", "--yes", status=1)
    run("remove", source, "--host", host, "--yes")
    left = snapshot(home.path) | snapshot(home.project)
    assert [path for path in left if "/skills/" in path] == []
