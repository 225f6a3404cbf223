"""Write the ranker's table of word usage from the unlabelled pool: python -m benchmarks.lexicon"""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.data import document_of, parser_with_data
from skill_router.core.evidence.words import lexicon
from skill_router.core.text.words import content_stems

MIN_SKILLS = 4
MAX_STEM_LENGTH = 20
MAX_RELATIVES = 3
# Likeness is the cosine between two stems' occurrences across the pool.
MIN_LIKENESS = 0.29
MIN_LIKENESS_OF_LONG_PREFIX = 0.12
LONG_PREFIX = 6
# Short forms that are no prefix, or too common a prefix for the pool to vouch for.
SAME_WORD = """k8s:kubernetes db:database js:javascript ts:typescript py:python a11y:accessibility
    i18n:internationalization l10n:localization perf:performance deps:dependencies env:environment
    spec:specification infra:infrastructure cert:certificate vuln:vulnerability login:signin
    pg:postgres pg:postgresql xlsx:excel pptx:powerpoint mongo:mongodb retro:retrospective
    analyse:analyze analysis:analyze analysis:analyse optimise:optimize summarise:summarize
    summary:summarize visualise:visualize organise:organize colour:color behaviour:behavior
    licence:license catalogue:catalog""".split()  # noqa: SIM905


def main():
    pool = parser_with_data(__doc__).parse_args().data.pool()
    assert len(pool) == lexicon.SKILLS
    anywhere, in_summary, in_name, bags = Counter(), Counter(), Counter(), []
    for document in map(document_of, pool):
        summary = set(content_stems(f"{document.name} {document.description}"))
        bags.append(Counter([*content_stems(document.body[:30_000]), *summary, *summary]))
        anywhere.update(bags[-1].keys())
        in_summary.update(summary)
        in_name.update(set(content_stems(document.name)))
    stems = sorted(
        stem for stem in anywhere if anywhere[stem] >= MIN_SKILLS and len(stem) <= MAX_STEM_LENGTH
    )
    relatives = find_relatives(stems, bags, anywhere, in_summary)
    lines = ["# Written by benchmarks/lexicon.py. lexicon.py beside this file explains it."]
    for stem in sorted({*stems, *relatives}, key=lambda stem: f"{stem} ".encode()):
        counts = f"{stem} {anywhere[stem]} {in_summary[stem]} {in_name[stem]}"
        marked = [mark + other for other, mark in relatives.get(stem, {}).items()]
        lines.append(" ".join([counts, *marked[:MAX_RELATIVES]]))
    Path(lexicon.PATH).write_bytes("".join(f"{line}\n" for line in lines).encode())


def find_relatives(stems, bags, anywhere, in_summary):
    relatives = defaultdict(dict)
    for one, two in map(content_stems, SAME_WORD):
        relatives[one][two] = relatives[two][one] = "="
    words = [stem for stem in stems if stem.isascii() and stem[0].isalpha()]
    topical = topical_among(words, anywhere, in_summary)
    counts = np.array([anywhere[word] for word in words])
    for stem, likeness in zip(words, likenesses(words, bags), strict=True):
        # Two common words meet often by chance alone.
        likeness -= 0.8 * np.sqrt(anywhere[stem] * counts) / lexicon.SKILLS
        near = np.flatnonzero(likeness > MIN_LIKENESS_OF_LONG_PREFIX)
        company = []
        for at in sorted(near, key=lambda at: -likeness[at]):
            other = words[at]
            if other == stem or in_summary[other] < 2:
                continue
            close = likeness[at] > MIN_LIKENESS
            if share_a_prefix(stem, other, close):
                relatives[stem].setdefault(other, "=")
            elif close and topical.issuperset((stem, other)):
                company.append(other)
        for other in company:
            relatives[stem].setdefault(other, "~")
    return relatives


def share_a_prefix(stem, other, are_close):
    short, long = sorted((stem, other), key=len)
    return long.startswith(short) and len(short) >= (3 if are_close else LONG_PREFIX)


def topical_among(words, anywhere, in_summary):
    return {word for word in words if in_summary[word] >= 2 + anywhere[word] / 12}


def likenesses(words, bags):
    index = {word: at for at, word in enumerate(words)}
    cells = [
        (count / (count + 2), index[stem], skill)
        for skill, bag in enumerate(bags)
        for stem, count in bag.items()
        if stem in index
    ]
    values, rows, columns = zip(*cells, strict=True)
    vectors = sparse.csr_array((values, (rows, columns)))
    vectors = sparse.diags_array(1 / sparse.linalg.norm(vectors, axis=1)) @ vectors
    for start in range(0, len(words), 1000):
        yield from (vectors[start : start + 1000] @ vectors.T).toarray()


if __name__ == "__main__":
    main()
