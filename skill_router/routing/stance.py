"""Whether a prompt asks for a skill that it names, refuses it, or only speaks of it."""

from __future__ import annotations

from skill_router.language.words import word_set
from skill_router.prompt.negation import is_negated, is_unwanted, negation_before
from skill_router.prompt.tokens import Token
from skill_router.routing.mention import ASKED, MENTIONED, REFUSED, Mention
from skill_router.routing.surroundings import (
    CUED,
    LABELLED,
    USING,
    Surroundings,
    plainness_of,
    surroundings_of,
)

_ASKING = USING | word_set(
    """with via per through try need want get consult read see do start launch trigger call include
    bring pull grab leverage enable prefer pick choose according refer based described"""
)
_SWITCHING_OFF = word_set("disable deactivate mute unload uninstall silence block suppress forget")
_EDITING = word_set(
    """edit update fix change modify rewrite rename move copy delete remove improve refactor tweak
    shorten trim split merge cut retire deprecate replace revert publish install reinstall keep
    review audit lint validate test debug document translate extend expand simplify compare create
    write build make add open describe explain summarize summarise editing updating fixing deleting
    removing renaming edited updated fixed deleted removed renamed wrote created installed mention
    mentions mentioned hate dislike like love used ran loaded loading suggested suggesting multiple
    typo typos bug"""
)
_PROGRAMS = word_set(
    """git gh cd ls rm mv cp cat mkdir rmdir touch grep rg chmod ln npm npx pnpm yarn pip uv cargo
    brew docker kubectl helm ssh tmux systemctl checkout rebase cherry-pick skill-router"""
)
# Other things that may bear a skill's name.
_NAMESAKES = word_set(
    """branch folder directory dir file files repo repository worktree tag endpoint route page url
    path container pod service job bucket namespace label ticket channel description readme"""
)
_INSIDE = word_set("to in of from for about into inside on at under as between than")
_PREDICATES = word_set(
    """is isnt are arent was wasnt were has hasnt had does doesnt did didnt keeps kept seems looks
    should shouldnt would will wont can cant needs gets got gave gives fires fired triggers loads
    loaded broke breaks fails failed sucks exists covers says said told tells always never still"""
)
_PRAISE = word_set("right best perfect need want help helps useful handy fit fits applies used")
_REJECTION = word_set("wrong useless unhelpful irrelevant")
_TROUBLE = word_set("wrong problem problems issue issues bug bugs happy unhappy annoyed up away")
_QUESTIONS = word_set("what whats why who where wheres when which how is was does did")
_ADVICE = word_set("say says recommend recommends suggest suggests advise advises")
_OPENS_ARGUMENTS = word_set("for to on please with here now again this it")


def with_stance(mention: Mention, group: list[Mention], tokens: list[Token]) -> Mention | None:
    """Return the mention with its stance, or None if the name is just the request's subject."""
    around = surroundings_of(mention, group, tokens)
    plainness = plainness_of(mention, around, tokens)
    if not plainness:
        return None
    name = range(mention.start, mention.end)
    if stance := _when_negated(around, tokens):
        return mention.replace(stance=stance, about=name if stance == REFUSED else around.clause)
    if _is_rejected(around, tokens) and plainness != CUED:
        return mention.replace(stance=REFUSED, about=around.clause)
    if _names_something_else(mention, around):
        return mention.replace(stance=MENTIONED, about=name)
    stance = ASKED if plainness == CUED else _by_clause(mention, around, plainness)
    return mention.replace(stance=stance, about=around.clause) if stance else None


def _when_negated(around: Surroundings, tokens: list[Token]) -> str:
    """Tell "don't use it" from "you didn't use it", and from "the hook doesn't load it"."""
    if is_unwanted(tokens, around.end):
        is_report = around.after[-1:] in (("loaded",), ("used",)) and "be" not in around.after
        return MENTIONED if is_report else REFUSED
    negation = negation_before(tokens, around.start)
    if negation is None:
        return ""
    said = {token.sense for token in tokens[max(negation - 2, 0) : negation + 1]}
    is_report = not said.isdisjoint(("didnt", "doesnt", "did", "does", "youre", "arent"))
    if said >= {"you", "not", "are"} or (is_report and not said.isdisjoint(("you", "youre"))):
        return ASKED
    return MENTIONED if is_report and "need" not in around.before else REFUSED


def _is_rejected(around: Surroundings, tokens: list[Token]) -> bool:
    """Whether the clause switches the skill off, or calls it the wrong one."""
    verbs = [at for at in range(around.clause.start, around.start) if _switches_off(tokens, at)]
    if verbs and (around.cue in _SWITCHING_OFF or "off" in (around.cue, around.following)):
        return not is_negated(tokens, verbs[-1])
    if around.before[-1:] == ("wrong",) or around.before[-2:] in (("rid", "of"), ("enough", "of")):
        return True
    if around.following not in ("is", "was", "isnt", "wasnt", "are"):
        return False
    if _is_denied(around.after):
        return not _PRAISE.isdisjoint(around.after[:5])
    return not _REJECTION.isdisjoint(around.after[:4])


def _switches_off(tokens: list[Token], at: int) -> bool:
    return tokens[at].sense in _SWITCHING_OFF or tokens[at].sense in ("turn", "switch", "shut")


def _is_denied(words: tuple[str, ...]) -> bool:
    return any(word in ("not", "never", "no") or word.endswith("nt") for word in words[:2])


def _names_something_else(mention: Mention, around: Surroundings) -> bool:
    """Whether it is a branch, a folder or the like, or an argument in a shell command."""
    if around.has_noun:
        return False
    if mention.text.startswith("/") and around.cue in ("to", "at", "on", "in", "get", "post"):
        return True
    if around.cue in _NAMESAKES or (around.following in _NAMESAKES and not mention.is_alias):
        return True
    is_asked = around.cue in USING or around.cue in ("with", "via")
    return not is_asked and not _PROGRAMS.isdisjoint(around.before[-4:])


def _by_clause(mention: Mention, around: Surroundings, plainness: str) -> str:
    if "edited" in around.after[:2]:
        return MENTIONED
    if around.cue in USING or around.has_verb_after:
        return ASKED
    if around.cue in _EDITING or around.cue in _SWITCHING_OFF:
        return MENTIONED if plainness == LABELLED or _is_edited(around) else ""
    if _is_question(around):
        return MENTIONED if _ADVICE.isdisjoint(around.after) else ASKED
    if around.cue in _ASKING:
        return ASKED if _TROUBLE.isdisjoint(around.before[-2:]) else MENTIONED
    if around.following in _PREDICATES:
        return ASKED if _is_praised(around) else MENTIONED
    if around.cue in _INSIDE:
        return _after_preposition(around, plainness)
    return _without_cue(mention, around, plainness)


def _is_praised(around: Surroundings) -> bool:
    return not _PRAISE.isdisjoint(around.after[:5]) and not _is_denied(around.after)


def _is_edited(around: Surroundings) -> bool:
    """Whether the skill is the verb's object. In "update react-native to 0.74", a product is."""
    is_version = "".join(around.after[1:2]).lstrip("v")[:1].isdigit()
    return _ends_object(around) and not (around.following == "to" and is_version)


def _ends_object(around: Surroundings) -> bool:
    """Whether the name is all that is edited, unlike in "fix the react-native build"."""
    following = around.following
    return not following or following in _INSIDE | _OPENS_ARGUMENTS or following in ("and", "so")


def _is_question(around: Surroundings) -> bool:
    """Whether it asks about the skill itself, as "what is X?" and "why did X load?" do."""
    if around.cue in ("is", "was", "does", "did", "whats", "wheres", "why", "has"):
        return around.before[0] in _QUESTIONS
    return False


def _after_preposition(around: Surroundings, plainness: str) -> str:
    """Tell "follow the steps in X" from "fix the typo in X"."""
    if around.before[-2:] in (("switch", "to"), ("bring", "in"), ("pull", "in"), ("look", "at")):
        return ASKED
    if not _EDITING.isdisjoint(around.before) and USING.isdisjoint(around.before):
        is_part = around.cue in ("to", "in", "of", "from", "about") and _ends_object(around)
        if "according" not in around.before and "described" not in around.before:
            return MENTIONED if is_part or plainness == LABELLED else ""
    if not _ASKING.isdisjoint(around.before[-4:]) and around.cue in ("to", "in", "from", "on"):
        return ASKED
    return MENTIONED if plainness == LABELLED else ""


def _without_cue(mention: Mention, around: Surroundings, plainness: str) -> str:
    takes_arguments = not around.following or around.following in _OPENS_ARGUMENTS
    if plainness != LABELLED:
        opens_clause = set(around.before) <= {"and", "ok", "okay", "yes", "now", "please", "just"}
        return ASKED if opens_clause and takes_arguments else ""
    if mention.text.startswith(("/", "$")):
        return ASKED
    if not _QUESTIONS.isdisjoint(around.before[:1]):
        return MENTIONED
    # In "the pdf skill mangled my form", what follows is the skill's doing.
    is_subject = not around.before and around.following.isascii() and not takes_arguments
    return MENTIONED if is_subject else ASKED
