"""Replay one user from nothing learnt, and score the turns: see docs/internals/benchmarks.md."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import router
from benchmarks.replay.players import Answer, in_process

BASELINE = Path(__file__).with_name("baseline.json")
FIGURES = ("Caught", "Needed", "Wrong", "Spoke", "During", "Wrong body")
ROUND = 8  # tool calls


@dataclass
class Scored:
    turn: dict
    reply: str  # the agent's, before the prompt
    answer: Answer  # to the prompt
    loaded: frozenset[str]  # by the agent on this turn, for the first time in the conversation
    needed: frozenset[str]  # and not loaded before
    held: frozenset[str]  # loaded or inlined before the prompt
    handed_over: set[str]  # by the turn's end
    in_time: set[str] = field(default_factory=set)  # handed over before the agent loaded them
    during: list[tuple[list, Answer]] = field(default_factory=list)  # rounds that got a block

    @property
    def fitting(self):
        return {*self.turn.get("need", ()), *self.turn.get("ok", ()), *self.loaded}

    def counts(self):
        """What this turn adds to each figure that counts it."""
        found = {"During": len(self.during)}
        is_labelled = "need" in self.turn
        if self.loaded:
            found["Caught"] = bool(self.loaded & self.in_time)
        else:
            if self.needed:
                found["Needed"] = bool(self.needed & self.handed_over)
            if is_labelled:
                found["Wrong"] = bool(self.answer.first) and self.answer.first not in self.fitting
            found["Spoke"] = self.answer.spoke
        if self.answer.inlined and (is_labelled or self.loaded):
            found["Wrong body"] = not self.fitting & set(self.answer.inlined)
        return found


def replay(user, player):
    """Yields each turn but the slash commands, once its steps have been played."""
    for number, conversation in enumerate(user.conversations):
        session = f"conversation-{number}"
        inlined = set(player.begin(session).inlined)
        had = set(conversation["loaded_before"])
        for name in conversation["loaded_before"]:
            player.load(name)
        reply = ""
        for at, turn in enumerate(conversation["turns"]):
            if at and turn.get("compacted"):
                inlined = set(player.begin(session, compacted=True).inlined)
            scored = _play_turn(turn, reply, player, had, inlined)
            if turn.get("slash"):
                had.add(turn["slash"]["skill"])
            else:
                yield scored
            if later := [name for name in turn["loaded_later"] if name not in inlined]:
                player.prompt("<task-notification>done</task-notification>", "")
                for name in later:
                    player.load(name)
            had.update(turn["loaded"], turn["loaded_later"])
            reply = turn.get("reply") or ""


def _play_turn(turn, reply, player, had, inlined):
    """Play the prompt and its steps, and add the bodies that they bring to `inlined`."""
    answer = player.prompt(_as_sent(turn), reply)
    scored = Scored(
        turn=turn,
        reply=reply,
        answer=answer,
        loaded=frozenset(turn["loaded"]).intersection(player.visible) - had,
        needed=frozenset(turn.get("need", ())) - had,
        held=frozenset(had | inlined),
        handed_over={answer.first, *answer.inlined, *inlined},
    )
    inlined.update(answer.inlined)
    for steps in rounds(turn["steps"]):
        tool, name = steps[0]
        if tool == "Skill":
            if name in scored.handed_over:
                scored.in_time.add(name)
            if name not in inlined:  # or the agent would not have loaded it
                player.load(name)
        elif (answer := player.act(steps)).spoke:
            scored.during.append((steps, answer))
            scored.handed_over.update([answer.first, *answer.inlined])
            inlined.update(answer.inlined)
    return scored


def rounds(steps):
    """The steps in rounds of tool calls. Each load is a round of its own."""
    found = []
    for step in steps:
        if found and len(found[-1]) < ROUND and "Skill" not in (step[0], found[-1][0][0]):
            found[-1].append(step)
        else:
            found.append([step])
    return found


def measure(users):
    """Each user's scored turns, in this process and with the shipped weights."""
    turns = {}
    for user in users:
        with in_process(user) as player:
            turns[user.name] = list(replay(user, player))
    return turns


def pooled(turns):
    return [scored for of_user in turns.values() for scored in of_user]


def tallies(scored):
    """For each figure: its count, and the number of turns that it is a share of."""
    rows = [turn.counts() for turn in scored]
    columns = {name: [row[name] for row in rows if name in row] for name in FIGURES}
    return {name: (sum(column), len(column)) for name, column in columns.items()}


def percentages(scored):
    return {name: round(100 * count / of, 1) for name, (count, of) in tallies(scored).items() if of}


def report(turns):
    rows = {name: percentages(scored) for name, scored in turns.items()}
    router.print_table("User", {**rows, "Pooled": percentages(pooled(turns))})
    counts = tallies(pooled(turns))
    print("\n" + ", ".join(f"{name} {count:,} of {of:,}" for name, (count, of) in counts.items()))


def _as_sent(turn):
    if slash := turn.get("slash"):
        return f"/{slash['skill']} {slash['args']}"
    return f"{turn['wrapper']}\n{turn['prompt']}" if turn.get("wrapper") else turn["prompt"]
