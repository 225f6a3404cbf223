"""Written by `python -m benchmarks.fit words --write`. See docs/internals/ranking.md."""

FIELDS = {
    "name": 0.92,
    "description": 0.54,
    "opening": 0.3,
    "exclusions": -0.24,
    "keywords": 1.05,
    "lead": 0.11,
    "uses": 0.2,
    "text": 0.74,
    "text pairs": 1.09,
}
TERMS = {
    "word": -0.2,
    "pair": -0.95,
    "compound": -1.01,
    "distinctness": 1.01,
    "rarity": 0.34,
    "pair rarity": -0.09,
    "topicality": 0.28,
    "naming": 0.17,
    "position": -0.19,
    "request length": -0.61,
    "library size": -0.31,
}
