"""`learn` on transcripts that the real client wrote."""

import json

from skill_router.core.evidence.habits.store import read_memory
from tests.support.habits import PROMPT, SKILL, install_skills, is_offered, stored_uses


def contents():
    memory = read_memory()
    return memory.uses.unpacked(), bytes(memory.counts.data[64:])


def test_habits_are_learnt_from_before_the_router_was_installed(home, claude):
    install_skills(home)
    for _ in range(3):
        with claude.session() as session:
            session.send(PROMPT, tools=[("Skill", {"skill": SKILL})])
    claude.ask("rename x to total", "--resume", session.id, "--fork-session")
    assert "4 conversations in 1 project: 4 prompts" in home.cli("learn", "--yes").stdout
    assert stored_uses() == {SKILL: 3}
    assert is_offered(home)
    counts = json.loads(home.cli("eval", "--history", "--json").stdout)["counts"]
    assert (counts["caught"]["total"], counts["spoke"]["total"]) == (3, 1)


def test_a_transcript_teaches_exactly_what_the_hook_learnt(home, claude):
    install_skills(home)
    paths = {name: home.skill(name, "Blorp grommet routine.") for name in ("yak", "emu", "gnu")}
    home.skill("ibex", "Wibble.", front="context: fork\n")
    home.cli("setup")
    with claude.session("--add-dir", str(home.skills)) as session:
        session.send(PROMPT, tools=[("Skill", {"skill": SKILL}), ("Skill", {"skill": "unknown"})])
        session.send("use rds-postgres", tools=[("Skill", {"skill": "rds-postgres"})])
        claude.api.reply = "Done. Shall I polish the anvil?"
        session.send("weigh the barley", tools=[("Read", {"file_path": str(paths["yak"])})])
        session.send("yes", tools=[("Bash", {"command": f"cat {paths['emu']}"})])
        session.send("count the dahlias")
        session.send("/gnu grind the cobalt")
        session.send("/ibex sweep the yard")
        session.send("/compact")
        session.send("feed the herons", tools=[("Skill", {"skill": SKILL})])
    by_hook = contents()
    assert stored_uses() == {SKILL: 2, "yak": 1, "emu": 1, "gnu": 1, "ibex": 1}
    assert "Nothing new" in home.cli("learn", "--yes").stdout
    home.cli("forget", "--yes")
    home.cli("learn", "--yes")
    assert contents() == by_hook
