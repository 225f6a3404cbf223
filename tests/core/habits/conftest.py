import pytest

from tests.support.habits import install_skills


@pytest.fixture(autouse=True)
def skill_file(home):
    return install_skills(home)
