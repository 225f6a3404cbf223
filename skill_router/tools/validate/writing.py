"""What an author has left unfinished in a skill: its description, its body and its links."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from skill_router.base.files import UnreadableFile
from skill_router.base.terminal import shorten
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.entries import SkillEntry
from skill_router.core.skills.model import Skill
from skill_router.core.skills.skill_file import SkillFile, read_skill
from skill_router.core.text.languages.detection import language_of, stems_in
from skill_router.core.text.reading import read_prompt, without_secrets
from skill_router.core.text.skill_words import EVERYDAY_STEMS
from skill_router.core.text.words import content_stems, split_words, stems_of_word

_ADVICE = 'Say what it does and when to use it, as in "Fills in PDF forms. Use when…".'
# "TODO: describe it" is one, and "TODO lists in Markdown" is not.
_PLACEHOLDER = re.compile(
    r"""\W* (?: (?:todo|tbd|tba|fixme|wip|x{2,}|n/?a|none|null|placeholder|test
                 |(?:(?:a|my|skill|short|brief|your)\ )*(?:skill|description)(?:\ goes)?(?:\ here)?
                ) \W*$
              | (?:todo|tbd|fixme) (?: \s*[:\]] | \ [-–—]\  | \ (?:add|describe|fill|write)\b )
              | lorem\ ipsum | replace\ (?:this\ )?with\ (?:an?\ |the\ )?(?:\w+\ )?description
              | (?:(?:a|brief|short|clear)\ )*(?:description\ of|describe)\ what\ th(?:is|e)\ skill
              | $ )""",
    re.IGNORECASE | re.VERBOSE,
)
_OCCASION = re.compile(
    r"""\b(?: when(?:ever)? | while | if | before | after | during | any\ ?time | every | always
            | (?:trigger|activat|invok)\w* | keywords | proactively | asks? | asked | users?\ \w+s
            | (?:use[ds]?|useful|load|apply|applies|ideal|best|perfect|good|suitable)
              \ (?:\w+\ ){0,3}(?:for|to|on|in|at|with|as|cases?)
            | for\ (?:\w+ing|any|all|questions|requests|tasks)
         )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|^#+ [^\n]*", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_CODE_SPAN = re.compile(r"`[^`]*`")
_LINK = re.compile(r"\]\((?:<([^<>]{1,300})>|([^()\s]{1,300})(?: \"[^\"]{0,300}\")?)\)")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]^]{1,100}\]: +(\S{1,300})$")
_IN_SKILL_FOLDER = re.compile(r"\$\{CLAUDE_SKILL_DIR\}/([\w./-]{1,300}\w)(?![\w./-]*[*{<$\[])")
_QUOTED_PATH = re.compile(r"`(?:\./)?((references?|scripts|assets)/[\w./-]{1,300}\.\w{1,5})[` ]")
_OWN_FILE = re.compile(r"(?!\.\.|/)[\w ./@+-]*(?:\w\.[a-zA-Z]\w{0,7}|\w/)")
_MAX_LINKS_SHOWN = 10
_MAX_WORDS_SHOWN = 12
OTHERS_ORIGINS = ("plugin", "managed", "synced")  # whose files are not the user's to mend


def unfinished_parts(skill: Skill, file: SkillFile, project: str) -> Iterator[tuple[int, str]]:
    """Yield the line and message for a placeholder, an empty body and each dead link."""
    if file.fields.field("description") and _PLACEHOLDER.match(file.description):
        quoted = shorten(file.description, 40)
        yield _description_line(file), f"the description '{quoted}' is a placeholder. {_ADVICE}"
    prose = " ".join(_NOT_PROSE.sub("", file.body).split())
    if len(prose) < 100 and _PLACEHOLDER.match(prose):
        yield 0, "has an empty body, so loading it gives no instructions. Write them."
    folder = os.path.dirname(skill.path)
    body_line = file.text.rstrip().count("\n") - file.body.strip().count("\n") + 1
    dead: dict[str, int] = {}
    for line, target in _own_files_named(file.body.strip(), folder):
        places = filter(None, (folder, project, skill.plugin_root))
        if not any(os.path.exists(os.path.join(place, target)) for place in places):
            dead.setdefault(target, body_line + line)
    for target, line in list(dead.items())[:_MAX_LINKS_SHOWN]:
        yield line, f"the link to '{target}' is dead: no such file. Add it, or mend the path."


def missing_occasion(skill: Skill, file: SkillFile, catalog: Catalog) -> Iterator[tuple[int, str]]:
    """Yield a warning if nothing says when to use the skill. Only English is judged."""
    entry = catalog.manifest.skills.get(skill.name) or SkillEntry(skill.name, "", 0)
    rules = (entry.triggers, entry.examples, entry.paths, entry.commands, entry.always)
    if any((*rules, file.when_to_use, file.keywords, file.paths)):
        return
    is_command = os.path.basename(skill.path) != "SKILL.md"
    if is_command or skill.hidden or not catalog.is_automatic(skill.name):
        return
    text = skill.description if file.fields.field("description") else ""
    is_english = not language_of(text) and all(map(str.isascii, split_words(text)))
    if is_english and not _OCCASION.search(text) and not _PLACEHOLDER.match(text):
        yield _description_line(file), f"the description never says when to use it. {_ADVICE}"


def missing_words(skill: Skill, text: str) -> tuple[str, ...]:
    """Return the telling words of a prompt that the skill's name and description lack."""
    try:
        file = read_skill(skill.path)
    except UnreadableFile:
        return ()
    request = without_secrets(read_prompt(text)).request.replace("[removed]", " ")
    language = language_of(request)
    described = " ".join((skill.name, skill.description, file.when_to_use, *file.keywords))
    known = {*content_stems(described), *EVERYDAY_STEMS}
    if language:
        for word in split_words(described):
            known.update(stems_in(word, language))
    missing = []
    for word in split_words(request):
        stems = stems_in(word, language) if language else stems_of_word(word)
        if len(word) > 1 and not word.isdigit() and not known.issuperset(stems):
            missing.append(shorten(word, 40))
            known.update(stems)
    return tuple(missing[:_MAX_WORDS_SHOWN])


def _description_line(file: SkillFile) -> int:
    for key in file.fields:
        if key == "description":
            return key.line
    return 1


def _own_files_named(body: str, folder: str) -> Iterator[tuple[int, str]]:
    """Yield each path that means a file of the skill's own, after its line's offset in the body."""
    fence = ""
    for offset, line in enumerate(body.split("\n")):
        targets = _IN_SKILL_FOLDER.findall(line)
        mark = _FENCE.match(line)
        if mark and not fence:
            fence = mark[1]
        elif mark and line.strip() == mark[1] and mark[1].startswith(fence):
            fence = ""
        elif not fence:
            targets += _paths_in_prose(line, folder)
        for target in targets:
            yield offset, target.removeprefix("./")


def _paths_in_prose(line: str, folder: str) -> list[str]:
    links = [angled or plain for angled, plain in _LINK.findall(_CODE_SPAN.sub("", line))]
    links += _LINK_DEFINITION.findall(line)
    paths = [unquote(link.partition("#")[0]) for link in links]
    paths = list(filter(_OWN_FILE.fullmatch, paths))
    for path, top in _QUOTED_PATH.findall(line):
        # A project has scripts and assets too.
        if top.startswith("reference") or os.path.isdir(os.path.join(folder, top)):
            paths.append(path)
    return paths
