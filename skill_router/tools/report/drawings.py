"""Where things stand in the page's charts and in its graph. The templates draw them."""

from __future__ import annotations

import math
from collections import Counter
from datetime import date, timedelta
from statistics import fmean
from typing import Any

from skill_router.base.record import Record

_MOST_BARS = 60
_FEWEST_BARS = 14
_MAX_EDGES = 200
_BOX_WIDTH = 210
_COLUMN_WIDTH = 290
_ROW_HEIGHT = 40

_Node = tuple[str, str]  # "task" or "skill", and the name


class Timeline(Record):
    unit: str  # "day" or "week"
    bars: list[dict[str, Any]]  # the counts of each, with a "label"


class Box(Record):
    kind: str
    name: str
    x: int
    y: int


class Graph(Record):
    boxes: list[Box]
    edges: list[tuple[int, int]]  # positions in `boxes`
    left_out: int  # edges
    box_width: int = _BOX_WIDTH


def timeline(days: list[dict[str, Any]]) -> Timeline:
    """Return a bar for each day up to the last on record, or for each week of a long period."""
    if not days:
        return Timeline("day", [])
    last = date.fromisoformat(days[-1]["date"])
    span = (last - date.fromisoformat(days[0]["date"])).days + 1
    step = 1 if span <= _MOST_BARS else 7
    count = min(max(math.ceil(span / step), _FEWEST_BARS), _MOST_BARS)
    totals: list[Counter[str]] = [Counter() for _ in range(count)]  # the latest first
    for day in days:
        age = (last - date.fromisoformat(day["date"])).days // step
        if age < count:
            totals[age].update({field: n for field, n in day.items() if field != "date"})
    bars = []
    for age, counts in enumerate(totals):
        start = last - timedelta(days=age * step + step - 1)
        bar = {field: counts[field] for field in days[0]}
        bar["unoffered"] = max(counts["loaded"] - counts["followed"], 0)
        bar["unheeded"] = counts["offered"] - counts["followed"]
        bars.append({**bar, "label": f"{start:%b} {start.day}"})
    return Timeline("day" if step == 1 else "week", bars[::-1])


def draw_graph(skills: list[dict[str, Any]], tasks: dict[str, list[str]]) -> Graph:
    """Place each task and skill to the left of what it needs, with each cluster in its own rows."""
    edges = [(("task", task), ("skill", name)) for task, names in tasks.items() for name in names]
    for row in skills:
        edges += [(("skill", row["name"]), ("skill", name)) for name in row["depends_on"]]
    drawn = edges[:_MAX_EDGES]
    boxes: dict[_Node, Box] = {}
    top = 0
    for cluster in _clusters(drawn):
        columns = _columns(cluster, drawn)
        height = max(map(len, columns)) * _ROW_HEIGHT
        for number, column in enumerate(columns):
            # Each stands level with those that need it, so that fewer lines cross.
            levels = {}
            for node in column:
                placed = [boxes[start].y for start, end in drawn if end == node and start in boxes]
                levels[node] = fmean(placed or [top + height])
            spacing = height / len(column)
            for place, (kind, name) in enumerate(sorted(column, key=levels.__getitem__)):
                y = top + round((place + 0.5) * spacing)
                boxes[kind, name] = Box(kind, name, number * _COLUMN_WIDTH, y)
        top += height + _ROW_HEIGHT // 2
    positions = {node: position for position, node in enumerate(boxes)}
    lines = [(positions[start], positions[end]) for start, end in drawn]
    return Graph(list(boxes.values()), lines, len(edges) - len(drawn))


def _clusters(edges: list[tuple[_Node, _Node]]) -> list[set[_Node]]:
    """Return each set of nodes that edges connect, the largest first."""
    clusters: list[set[_Node]] = []
    for edge in edges:
        touched = [cluster for cluster in clusters if not cluster.isdisjoint(edge)]
        clusters = [cluster for cluster in clusters if cluster.isdisjoint(edge)]
        clusters.append(set(edge).union(*touched))
    return sorted(clusters, key=len, reverse=True)


def _columns(cluster: set[_Node], edges: list[tuple[_Node, _Node]]) -> list[list[_Node]]:
    """Return the nodes that nothing needs, then those that only these need, and so on."""
    columns = []
    left = set(cluster)
    while left:
        needed = {end for start, end in edges if start in left}
        column = sorted(left - needed) or [min(left)]  # a cycle is opened anywhere
        columns.append(column)
        left.difference_update(column)
    return columns
