"""The planner's requests as text files for a model to read, and that model's answers.

Users go in turn into the folders `a` and `b`, so that two readers can share the work. Each has
`USER-library-N.txt`, with the instructions and the library, and `USER-requests-N.txt`. Answers are
read from `answers*.jsonl` in the same folders: a reply on each line, with its request's `id`.
"""

import json
from collections import Counter

_FILE_CHARACTERS = 24_000
_INDEX = "index.json"


def section(text, tag):
    """Return the JSON lines that the request has between a pair of tags."""
    inside = text.partition(f"<{tag}>\n")[2].partition(f"</{tag}>")[0]
    return [json.loads(line) for line in inside.split("\n") if line]


def write(folder, requests_by_user, drawn):
    """An id says nothing of its turn's place, or a later request would give an earlier away."""
    keys = {}
    for position, (user, requests) in enumerate(requests_by_user.items()):
        if not requests:
            continue
        target = folder / "ab"[position % 2]
        target.mkdir(parents=True, exist_ok=True)
        preambles = Counter(request.messages[0].preamble for request in requests.values())
        library = preambles.most_common(1)[0][0]
        system = next(iter(requests.values())).system
        _write_parts(target, f"{user}-library", [f"{system}\n", *library.split("\n")])
        texts = []
        for number, (key, request) in enumerate(requests.items(), 1):
            keys[f"{user}-{number}"] = key
            texts.append(f"=== id: {user}-{number}\n{_besides(library, request.messages[0])}\n")
        _write_parts(target, f"{user}-requests", texts)
    (folder / _INDEX).write_text(json.dumps({"keys": keys, "drawn": drawn}), "utf-8")


def read(folder):
    """Return the keys of the turns that were drawn, and each answer by its turn's key."""
    index = json.loads((folder / _INDEX).read_text("utf-8"))
    answers = {}
    for path in sorted(folder.glob("*/answers*.jsonl")):
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
            if not line.strip():
                continue
            try:
                reply = json.loads(line)
                answers[index["keys"][reply["id"]]] = reply
            except (ValueError, KeyError, TypeError):
                raise SystemExit(f"{path}:{number}: needs JSON with a request's id") from None
    return index["drawn"], answers


def _besides(library, message):
    """Return the request, and how its lists differ from the library that was written once."""
    if not message.preamble:
        return f"For this request, only these lists count:\n{message.text}"
    usual, own = library.split("\n"), message.preamble.split("\n")
    lines = [f"Not listed this time: {json.loads(x)['name']}" for x in usual if x not in own]
    lines += [f"Also listed this time: {line}" for line in own if line not in usual]
    return "\n".join([*lines, message.text])


def _write_parts(folder, stem, pieces):
    parts = [""]
    for piece in pieces:
        if len(parts[-1]) + len(piece) > _FILE_CHARACTERS:
            parts.append("")
        parts[-1] += f"{piece}\n"
    for number, part in enumerate(parts, 1):
        (folder / f"{stem}-{number}.txt").write_text(part, "utf-8")
