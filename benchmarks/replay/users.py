"""The real users' libraries and conversations."""

import json
from dataclasses import dataclass

# Users who share an owner are left out of a fit together. So are the smallest, to save time.
_GROUPS = (
    ("cli", "entire-graph", "git-sync", "skills"),
    ("cee", "agent-tail"),
    ("agent-skills-en", "agent-skills-ja"),
    ("agent-stuff", "terraform-examples", "monodreams", "duet"),
)
# No fit or default run reads these, so that their figures are those of new users.
HELD_OUT = ("dataq", "dsa110-flits", "lightfast", "openclaw-skills", "orpheus", "raven")


@dataclass(frozen=True)
class User:
    name: str
    skills: list[dict]
    files: list[str]
    conversations: list[dict]

    @property
    def group(self):
        return group_of(self.name)


def group_of(name):
    return next((group[0] for group in _GROUPS if name in group), name)


def read_users(data, names=()):
    """The users with these names; by default, all who are not held out."""
    folders = sorted((data.folder / "real").iterdir())
    names = names or [folder.name for folder in folders if folder.name not in HELD_OUT]
    return [
        User(
            name=folder.name,
            skills=data.rows(f"real/{folder.name}/skills"),
            files=(folder / "files.txt").read_text(encoding="utf-8").splitlines(),
            conversations=data.rows(f"real/{folder.name}/conversations"),
        )
        for folder in folders
        if folder.name in names
    ]


def furnish(user, home):
    """Lay out the user's skills and project in a scratch home, and return the project."""
    project = home / user.name
    (project / ".git").mkdir(parents=True)
    for name in filter(None, user.files):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).touch()
    for skill in user.skills:
        plugin, _, name = skill["name"].partition(":")
        if skill["origin"] == "project":
            folder = project / ".claude" / "skills" / skill["name"]
        elif name:
            root = home / ".claude" / "skills" / f"{plugin}-plugin"
            (root / ".claude-plugin").mkdir(parents=True, exist_ok=True)
            (root / ".claude-plugin" / "plugin.json").write_text(json.dumps({"name": plugin}))
            folder = root / "skills" / name
        else:
            folder = home / ".claude" / "skills" / skill["name"]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "SKILL.md").write_bytes(skill["text"].encode())
    return project


def parse_with_users(parser):
    """Add the options that choose the users, and return the parsed arguments."""
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--users", nargs="+", default=(), metavar="NAME", help="replay only these")
    who.add_argument("--held-out", action="store_true", help="replay the users that no fit reads")
    args = parser.parse_args()
    if set(args.users) & set(HELD_OUT):
        parser.error("users who are held out are replayed only together, by --held-out")
    return args
