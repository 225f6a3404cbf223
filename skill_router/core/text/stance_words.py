"""The English words that show what a prompt means by a skill's name."""

from __future__ import annotations

from skill_router.core.text.surroundings import USING
from skill_router.core.text.words import word_set

ASKING = USING | word_set(
    """with via per through try need want get consult read see do start launch trigger call include
    bring pull grab leverage enable re-enable unmute prefer pick choose according refer based
    described check reload employ attach"""
)
ASKING_PAIRS = frozenset(
    tuple(pair.split())
    for pair in (
        *("switch to", "bring in", "pull in", "look at", "turn on", "switch on", "fire up"),
        *("kick off", "load up", "pull up", "rely on", "lean on", "stick to", "give me"),
        *("bring back", "how about", "what about", "go for", "reach for"),
    )
)
SWITCHING_OFF = word_set(
    "disable deactivate mute unload uninstall silence block suppress forget ditch hide ban"
)
SWITCHING = SWITCHING_OFF | word_set("turn switch shut")
# "Take X out" and "leave X alone".
SENDING_AWAY = frozenset(
    tuple(pair.split())
    for pair in ("take out", "keep out", "kick out", "throw out", "keep away", "leave alone")
)
ARRIVING = word_set("loading firing triggering activating appearing showing coming being")
EDITING = word_set(
    """edit update fix change modify rewrite rename move copy delete remove improve refactor tweak
    shorten trim split merge cut retire deprecate replace revert publish install reinstall keep
    review audit lint validate test debug document translate extend expand simplify compare create
    write build make add open describe explain summarize summarise editing updating fixing deleting
    removing renaming edited updated fixed deleted removed renamed wrote created installed mention
    mentions mentioned hate dislike like love used ran loaded loading suggested suggesting multiple
    typo typos bug archive polish proofread list show search find bump commit push clean kill
    reword"""
)
# Without the word "skill", their object may well be the product that the skill is named after.
ALSO_FOR_PRODUCTS = word_set("add install debug build create write")
PROGRAMS = word_set(
    """git gh cd ls rm mv cp cat mkdir rmdir touch grep rg chmod ln npm npx pnpm yarn pip uv cargo
    brew docker kubectl helm ssh tmux systemctl checkout rebase cherry-pick skill-router terraform
    push"""
)
# Other things that may bear a skill's name.
NAMESAKES = word_set(
    """branch folder directory dir file files repo repository worktree tag endpoint route page url
    path container pod service job bucket namespace label ticket channel description readme
    dependencies suggestion suggestions"""
)
INSIDE = word_set("to in of from for about into inside on at under as between than regarding")
PREDICATES = word_set(
    """is isnt are arent was wasnt were has hasnt had does doesnt did didnt keeps kept seems looks
    should shouldnt would will wont can cant needs gets got gave gives fires fired triggers loads
    loaded broke breaks fails failed sucks exists covers says said told tells always never still"""
)
PRAISE = word_set("right best perfect need want help helps useful handy fit fits applies used")
REJECTION = word_set("wrong useless unhelpful irrelevant mistake")
REJECTING_PHRASES = (
    *("rid of", "enough of", "enough with", "never mind", "forget about", "sick of", "tired of"),
    *("fed up with", "quit it with", "stopped using", "wrong to use", "mistake to use"),
    *("no circumstances use", "nothing to do with", "not a job for", "isnt a job for"),
    *("wasnt a job for", "prefer you didnt use", "rather you didnt use"),
)
GROANS = word_set("wrong ugh argh")
TROUBLE = word_set(
    "wrong problem problems issue issues bug bugs happy unhappy annoyed up away off done"
)
QUESTIONS = word_set("what whats why who where wheres when which how is are was were does did")
OF_THE_PAST = word_set("did didnt have havent")
BEFORE_A_SUBJECT = word_set("is are was were do does did whats wheres why has")
ASKING_WHAT = (
    *(" difference between", " differences between", " tell me about", " tell me more about"),
    *(" what exactly is", " what exactly are", " know what", " me what", " explain what"),
    *(" purpose of", " point of", " heard of", " whatre"),
)
ADVICE = word_set("say says recommend recommends suggest suggests advise advises")
INTERJECTIONS = word_set("and ok okay yes now please just maybe perhaps first next finally plus")
OPENS_ARGUMENTS = word_set("for to on please with here now again this it")
CONNECTORS = word_set("and or nor plus then the my our your also")
