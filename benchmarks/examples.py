"""How often one example fires on another prompt.

    python benchmarks/examples.py DATA [--show]

Each everyday prompt, and a sample of the real ones, is taken as an example and compared with the
others. Some matches are true rewordings, so the counts are upper bounds; --show prints the pairs.
"""

import json
import lzma
import random
import sys
from pathlib import Path

from skill_router.core.text.reading import read_prompt
from skill_router.core.text.rewording import Wording
from skill_router.core.text.words import split_words

SAMPLE, OTHERS = 200, 600


def rows(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def requests(texts):
    """Return the wording of each distinct prompt that is routed."""
    distinct = {" ".join(split_words(text)): text for text in texts}
    prompts = {text: read_prompt(text) for text in distinct.values()}
    return {text: Wording(prompt) for text, prompt in prompts.items() if not prompt.gated}


def report(title, examples, prompts):
    pairs, fired = 0, []
    for example, wanted in examples.items():
        for text, wording in prompts.items():
            if text != example:
                pairs += 1
                if wording.likeness_to(wanted):
                    fired.append((example, text))
    print(f"{title}: {len(fired)} of {pairs:,} pairs")
    if "--show" in sys.argv:
        for example, text in fired:
            print(f"  {example[:70]!r} <- {text[:110]!r}")


def main():
    data = Path(sys.argv[1])
    everyday = requests(row["prompt"] for row in rows(data / "everyday.jsonl.xz"))
    report("everyday examples, everyday prompts", everyday, everyday)
    paths = sorted(data.glob("real/*/conversations.jsonl.xz"))
    turns = [turn for path in paths for row in rows(path) for turn in row["turns"]]
    texts = [turn["prompt"] for turn in turns if not turn.get("slash")]
    # Short examples are the ones that can fire wrongly.
    short = sorted({text for text in texts if len(text) < 100})
    examples = requests(random.Random(0).sample(short, SAMPLE))
    report("real examples, everyday prompts", examples, everyday)
    others = random.Random(1).sample(sorted(set(texts)), OTHERS)
    report("real examples, real prompts", examples, requests(others))


if __name__ == "__main__":
    main()
