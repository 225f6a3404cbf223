"""Replay one user from nothing learnt, and score the turns: see docs/internals/benchmarks.md."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.replay.players import Answer, InProcess, user_library

BASELINE = Path(__file__).with_name("baseline.json")


@dataclass(frozen=True)
class Scored:
    turn: dict
    reply: str
    answer: Answer
    loaded: frozenset[str]  # by the agent on this turn, for the first time in the conversation
    needed: frozenset[str]  # and not loaded before
    inlined_before: frozenset[str]

    @property
    def fitting(self):
        return {*self.turn.get("need", ()), *self.turn.get("ok", ()), *self.loaded}

    def helps(self, names):
        return bool(names & {*self.answer.offered, *self.inlined_before})

    def verdicts(self):
        """True or false for each figure that counts this turn."""
        found = {}
        is_labelled = "need" in self.turn
        if self.loaded:
            found["Caught"] = self.helps(self.loaded)
        else:
            if self.needed:
                found["Needed"] = self.helps(self.needed)
            if is_labelled:
                offered = set(self.answer.offered)
                found["Wrong"] = bool(offered) and not offered & self.fitting
            found["Spoke"] = self.answer.spoke
        if self.answer.inlined and (is_labelled or self.loaded):
            found["Wrong body"] = not self.fitting & set(self.answer.inlined)
        return found


def replay(user, player):
    """Yields each turn but the slash commands, as soon as it has been answered."""
    time = 0.0
    for number, conversation in enumerate(user.conversations):
        had, inlined, reply = set(conversation["loaded_before"]), set(), ""
        for at, turn in enumerate(conversation["turns"]):
            time = datetime.fromisoformat(turn["at"]).timestamp() if turn.get("at") else time
            if not at:
                player.begin(f"conversation-{number}", time)
                for name in conversation["loaded_before"]:
                    player.load(name, time)
            elif turn.get("compacted"):
                player.begin(f"conversation-{number}", time, compacted=True)
            answer = player.prompt(_as_sent(turn), reply, time)
            if turn.get("slash"):
                had.add(turn["slash"]["skill"])
            else:
                loaded = frozenset(turn["loaded"]).intersection(player.visible) - had
                needed = frozenset(turn.get("need", ())) - had
                yield Scored(turn, reply, answer, loaded, needed, frozenset(inlined))
            inlined.update(answer.inlined)
            for name in turn["loaded"]:
                if name not in inlined:
                    player.load(name, time)
            if later := [name for name in turn["loaded_later"] if name not in inlined]:
                player.prompt("<task-notification>done</task-notification>", "", time)
                for name in later:
                    player.load(name, time)
            had.update(turn["loaded"], turn["loaded_later"])
            reply = turn.get("reply") or ""


def measure(users):
    """Each user's scored turns, in this process and with the shipped weights."""
    turns = {}
    for user in users:
        with user_library(user) as library:
            turns[user.name] = list(replay(user, InProcess(library)))
    return turns


def pooled(turns):
    return [scored for of_user in turns.values() for scored in of_user]


FIGURES = ("Caught", "Needed", "Wrong", "Spoke", "Wrong body")


def tallies(scored):
    """For each figure: the turns where it holds, and the turns that it counts."""
    verdicts = [turn.verdicts() for turn in scored]
    columns = {name: [row[name] for row in verdicts if name in row] for name in FIGURES}
    return {name: (sum(column), len(column)) for name, column in columns.items()}


def percentages(scored):
    return {name: round(100 * it / of, 1) for name, (it, of) in tallies(scored).items() if of}


def _as_sent(turn):
    if slash := turn.get("slash"):
        return f"/{slash['skill']} {slash['args']}"
    return f"{turn['wrapper']}\n{turn['prompt']}" if turn.get("wrapper") else turn["prompt"]
