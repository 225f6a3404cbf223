"""Whether a prompt asks for a skill that it names, refuses it, or only speaks of it."""

from __future__ import annotations

from skill_router.core.text import stance_words as words
from skill_router.core.text.english import NEGATIONS
from skill_router.core.text.languages.tables import foreign_list
from skill_router.core.text.mention import ASKED, MENTIONED, REFUSED, Mention
from skill_router.core.text.negation import is_negated, is_unwanted, negation_before
from skill_router.core.text.surroundings import (
    CUED,
    LABELLED,
    USING,
    Surroundings,
    plainness_of,
    surroundings_of,
)
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import FILLER


def with_stances(names: list[Mention], tokens: list[Token]) -> list[Mention]:
    """Return the names that are asked for, refused or spoken of, but not those that are words."""
    groups: list[list[Mention]] = []  # in "a, b and c", one cue or negation covers all
    for mention in names:
        if groups and _are_listed(groups[-1], mention, tokens):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    mentions = []
    for group in groups:
        for mention in group:
            if meant := _with_stance(mention, group, tokens):
                mentions.append(meant)
    return mentions


def _are_listed(group: list[Mention], mention: Mention, tokens: list[Token]) -> bool:
    gap = tokens[group[-1].end - 1 : mention.start]
    between = [token.sense for token in gap[1:] if token.sense not in ("skill", "skills")]
    if any(token.ends == "." for token in gap) or not words.CONNECTORS.issuperset(between):
        return False
    following = word_at(tokens, mention.end)
    if following == "skill":
        following = word_at(tokens, mention.end + 1)
    # In "use a, b is wrong", the second name opens a clause of its own.
    if following in ("is", "isnt", "was") and any(token.ends for token in gap):
        return False
    if between:
        return True
    # A bare comma after a negation may turn the sentence: "not a, b please".
    continues = tokens[mention.end - 1].ends == "," or following in words.CONNECTORS
    return bool(gap[-1].ends) and (continues or not is_negated(tokens, group[0].start))


def _with_stance(mention: Mention, group: list[Mention], tokens: list[Token]) -> Mention | None:
    """Return the mention with its stance, or None if the name is just the request's subject."""
    around = surroundings_of(mention, group, tokens)
    plainness = plainness_of(mention, around, tokens)
    if not plainness:
        return None
    if plainness == LABELLED and _is_yet_to_be_written(around):
        return None if mention.is_near else mention.replace(stance=MENTIONED)
    if _is_complaint(around, tokens):
        return mention.replace(stance=REFUSED, about=around.clause)
    if stance := _when_negated(around, tokens):
        about = range(mention.start, mention.end) if stance == REFUSED else around.clause
        return mention.replace(stance=stance, about=about)
    if _is_rejected(around, tokens) and plainness != CUED:
        return mention.replace(stance=REFUSED, about=around.clause)
    if _names_something_else(mention, around):
        end = around.end + 1 if around.following in words.NAMESAKES else around.end
        return mention.replace(stance=MENTIONED, about=range(mention.start, end))
    stance = _by_clause(mention, around, plainness, tokens)
    return mention.replace(stance=stance, about=around.clause) if stance else None


def _is_yet_to_be_written(around: Surroundings) -> bool:
    """Whether it is as in "build a release skill", which a skill for writing skills may serve."""
    return around.cue in ("a", "an", "new", "another") and USING.isdisjoint(around.before[-2:])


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
    return MENTIONED if is_report and {"need", "ask"}.isdisjoint(around.before) else REFUSED


def _is_complaint(around: Surroundings, tokens: list[Token]) -> bool:
    """Whether a set phrase turns it down, as "I'm sick of X" and "leave X alone" do."""
    if (around.cue, around.following) in words.SENDING_AWAY:
        return not is_negated(tokens, around.start - 1)
    if around.cue == "prevent" and around.following == "from":
        return not words.ARRIVING.isdisjoint(around.after[:2])
    if not around.before and around.after in ((), ("again",), ("off",)):
        neighbours = tokens[max(around.start - 1, 0) : around.clause.stop + 1]
        return around.following == "off" or any(near.sense in words.GROANS for near in neighbours)
    if not around.before and not around.is_english:
        return _is_called_unfit(around.after[:5])
    said = " ".join(around.before)
    return said.endswith(words.REJECTING_PHRASES) and not _names_a_part(around)


def _is_called_unfit(after: tuple[str, ...]) -> bool:
    """Whether another language says "does not fit" or "is wrong", in whatever order."""
    is_denied = not NEGATIONS.isdisjoint(after)
    return "fit" in after if is_denied else "wrong" in after


def _names_a_part(around: Surroundings) -> bool:
    """Whether the name only qualifies the object, as in "disable aws-lambda logging"."""
    following = around.following
    if around.has_noun or _ends_object(around) or not around.is_english:
        return False
    is_adverb = following.endswith("ly") or following in ("off", "forever", "altogether", "already")
    return not is_adverb and following not in FILLER


def _is_rejected(around: Surroundings, tokens: list[Token]) -> bool:
    """Whether the clause switches the skill off, or calls it the wrong one."""
    leading = range(around.clause.start, around.start)
    verbs = [at for at in leading if tokens[at].sense in words.SWITCHING]
    if verbs and (around.cue in words.SWITCHING_OFF or "off" in (around.cue, around.following)):
        return not is_negated(tokens, verbs[-1]) and not _names_a_part(around)
    if around.cue == "wrong":
        return True
    if around.following not in ("is", "was", "isnt", "wasnt", "are"):
        return False
    if _is_denied(around.after):
        return not words.PRAISE.isdisjoint(around.after[:5])
    return not words.REJECTION.isdisjoint(around.after[:4])


def _is_denied(said: tuple[str, ...]) -> bool:
    return any(word in ("not", "never", "no") or word.endswith("nt") for word in said[:2])


def _names_something_else(mention: Mention, around: Surroundings) -> bool:
    """Whether it is a branch, a folder, a URL's path or the like."""
    if around.has_noun:
        return False
    if mention.text.startswith("/") and around.cue in ("to", "at", "on", "in", "get", "post"):
        return True
    if around.following in words.NAMESAKES and not mention.is_alias:
        return True
    return around.cue in words.NAMESAKES or around.before[-2:] in (("name", "it"), ("call", "it"))


def _is_argument(mention: Mention, around: Surroundings) -> bool:
    """Whether it stands in a shell command, unlike in "build a docker image for X"."""
    if around.has_noun or around.cue in USING or around.cue in ("with", "via"):
        return False
    if len(around.before) > 2 and around.cue in words.INSIDE:
        return False
    before = around.before[:1] if mention.is_alias else around.before[-4:]
    return not words.PROGRAMS.isdisjoint(before)


def _by_clause(mention: Mention, around: Surroundings, plainness: str, tokens: list[Token]) -> str:
    """Return whether the clause asks for the skill or speaks of it; "" if it does neither."""
    if _is_argument(mention, around) or _asks_what_it_is(around, tokens):
        return MENTIONED
    # "Didn't we run X yesterday?" asks of the past, but "didn't you use X?" is a wish for it.
    if around.before[1:2] in (("we",), ("i",)) and around.before[0] in words.OF_THE_PAST:
        return MENTIONED
    if plainness == CUED:
        return ASKED
    if "edited" in around.after[:2] or _is_reproach(around):
        return MENTIONED
    if _has_plain_ask(around):
        return ASKED
    return _by_cue(mention, around, plainness)


def _by_cue(mention: Mention, around: Surroundings, plainness: str) -> str:
    """Return the stance that the word before the name shows, where no plain ask is made."""
    if around.cue in words.EDITING or around.cue in words.SWITCHING_OFF:
        return MENTIONED if plainness == LABELLED or _is_edited(around) else ""
    if _is_question(around):
        return MENTIONED if words.ADVICE.isdisjoint(around.after) else ASKED
    if around.cue == "include":  # "update the docs to include X"
        return ASKED if words.EDITING.isdisjoint(around.before) else MENTIONED
    if around.cue in words.ASKING:  # but "a problem with X"
        return ASKED if words.TROUBLE.isdisjoint(around.before[-2:]) else MENTIONED
    return _by_position(mention, around, plainness)


def _is_reproach(around: Surroundings) -> bool:
    """Whether it is as in "why did you use X?", but not "why don't you use X?"."""
    if around.before[:1] not in (("why",), ("who",)):
        return False
    return not any(word == "not" or word.endswith("nt") for word in around.before)


def _has_plain_ask(around: Surroundings) -> bool:
    if around.cue in USING or around.has_verb_after or around.before[-2:] in words.ASKING_PAIRS:
        return True
    if around.cue == "a":  # a Portuguese article
        return not USING.isdisjoint(around.before[-2:])
    if around.cue in NEGATIONS:  # itself negated, as in "never skip X"
        return True
    if around.cue in ("turn", "switch"):
        return "on" in around.after[:2]
    if around.cue == "add":
        return not {"conversation", "session", "context", "chat"}.isdisjoint(around.after[:3])
    return around.before[-3:] == ("make", "use", "of")


def _by_position(mention: Mention, around: Surroundings, plainness: str) -> str:
    is_past = around.following.endswith("ed") and not around.following.endswith("based")
    if around.following in words.PREDICATES or (is_past and not around.before):
        is_praised = not words.PRAISE.isdisjoint(around.after[:5]) and not _is_denied(around.after)
        return ASKED if is_praised else MENTIONED
    if around.cue not in words.INSIDE:
        return _without_cue(mention, around, plainness)
    # In "report on resource skill levels", a part of some name merely stands before "skill".
    if mention.is_near and not _ends_object(around):
        return ""
    return _after_preposition(around, plainness)


def _is_edited(around: Surroundings) -> bool:
    """Whether the skill is the verb's object. In "update react-native to 0.74", a product is."""
    if around.cue in words.ALSO_FOR_PRODUCTS:
        return False
    if around.cue in ("make", "wrote", "used", "ran") or around.cue.endswith("ed"):
        return True
    is_version = "".join(around.after[1:2]).lstrip("v")[:1].isdigit()
    return _ends_object(around) and not (around.following == "to" and is_version)


def _ends_object(around: Surroundings) -> bool:
    """Whether the name is all that is edited, unlike in "fix the react-native build"."""
    following = around.following
    if following in ("", "and", "so", "a", "/"):  # "/" is a path, as in "shorten X's SKILL.md"
        return True
    return following in words.INSIDE or following in words.OPENS_ARGUMENTS


def _is_question(around: Surroundings) -> bool:
    """Whether it asks about the skill itself, as "what is X?" and "why did X load?" do."""
    if around.before == ("what",):  # a token has lost the "'s" of "what's"
        return around.following in ("", "for", "about", "do", "good")
    return around.cue in words.BEFORE_A_SUBJECT and around.before[0] in words.QUESTIONS


def _asks_what_it_is(around: Surroundings, tokens: list[Token]) -> bool:
    """Whether a set phrase of any language asks what the skill is, or how two of them differ."""
    before = ""
    for token in tokens[around.clause.start : around.start]:
        if token.words and token.sense not in ("the", "skill", "skills"):
            before += " " + " ".join(token.words)
    if before.endswith(words.ASKING_WHAT + foreign_list("what is, before")):
        return True
    after = " "
    for token in tokens[around.end : around.clause.stop][:3]:
        for word in token.words:
            after += f"{word} "
    return any(phrase in after for phrase in foreign_list("what is, after"))


def _after_preposition(around: Surroundings, plainness: str) -> str:
    """Tell "follow the steps in X" from "fix the typo in X"."""
    if around.before[:1] in (("search",), ("find",), ("grep",)) or around.before == ("what", "in"):
        return MENTIONED
    if not words.EDITING.isdisjoint(around.before) and USING.isdisjoint(around.before):
        is_part = around.cue in ("to", "in", "of", "from", "about") and _ends_object(around)
        if "according" not in around.before and "described" not in around.before:
            return MENTIONED if is_part or plainness == LABELLED else ""
    if not words.ASKING.isdisjoint(around.before[-4:]) and around.cue in ("to", "in", "from", "on"):
        return ASKED
    return MENTIONED if plainness == LABELLED else ""


def _without_cue(mention: Mention, around: Surroundings, plainness: str) -> str:
    takes_arguments = not around.following or around.following in words.OPENS_ARGUMENTS
    if plainness != LABELLED or mention.is_near:
        opens_clause = words.INTERJECTIONS.issuperset(around.before)
        is_in_a_list = around.follows_comma and not around.following and around.start > 3
        return ASKED if opens_clause and takes_arguments and not is_in_a_list else ""
    if around.cue.endswith("ed"):  # "we added the pdf skill"
        return MENTIONED
    if mention.text.startswith(("/", "$")):
        return ASKED
    # The ways to ask are few and known. Any other verb, before or after, does something else.
    has_verb = not words.INTERJECTIONS.issuperset(around.before) or not takes_arguments
    return MENTIONED if has_verb and around.is_english else ASKED
