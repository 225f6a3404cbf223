"""Where things stand in the page's charts and in its graph. The templates draw them."""

import math
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean
from typing import Any

from skill_router.base.record import Record

_MOST_BARS = 60
_FEWEST_BARS = 14
_MAX_EDGES = 200
_BOX_WIDTH = 210
_COLUMN_WIDTH = 290
_ROW_HEIGHT = 40

_Node = tuple[str, str]  # "task", "skill" or "lane N", and the name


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
    edges: list[list[int]]  # positions in `boxes`: the start, the lanes that it runs in, the end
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
    fields = [field for field in days[0] if field != "date"]
    bars: list[dict[str, Any]] = [dict.fromkeys(fields, 0) for _ in range(count)]  # latest first
    for day in days:
        age = (last - date.fromisoformat(day["date"])).days // step
        if age < count:
            for field in fields:
                bars[age][field] += day[field]
    for age, bar in enumerate(bars):
        start = last - timedelta(days=age * step + step - 1)
        bar["label"] = f"{start:%b} {start.day}"
        bar["unoffered"] = max(bar["loaded"] - bar["followed"], 0)
        bar["unheeded"] = bar["offered"] - bar["followed"]
    return Timeline("day" if step == 1 else "week", bars[::-1])


def draw_graph(skills: list[dict[str, Any]], tasks: dict[str, list[str]]) -> Graph:
    """Place each task and skill to the left of what it needs, with each cluster in its own rows."""
    edges = []
    for task, names in tasks.items():
        edges += [(("task", task), ("skill", name)) for name in names]
    for row in skills:
        edges += [(("skill", row["name"]), ("skill", name)) for name in row["depends_on"]]
    drawn = edges[:_MAX_EDGES]
    boxes: dict[_Node, Box] = {}
    paths: list[list[_Node]] = []
    top = 0
    for cluster in _clusters(drawn):
        columns = _columns(cluster, drawn)
        paths += [_path(start, end, columns) for start, end in drawn if start in cluster]
        boxes |= _place(columns, paths, top)
        top += max(map(len, columns)) * _ROW_HEIGHT + _ROW_HEIGHT // 2
    positions = {node: position for position, node in enumerate(boxes)}
    lines = []
    for path in paths:
        lines.append([positions[node] for node in path])
    return Graph(list(boxes.values()), lines, len(edges) - len(drawn))


def _path(start: _Node, end: _Node, columns: list[list[_Node]]) -> list[_Node]:
    """Return an edge's way, and add a lane for it to each column that it crosses.

    Without one it would run behind a box, and seem to start there.
    """
    numbers: dict[_Node, int] = {}
    for number, column in enumerate(columns):
        numbers |= dict.fromkeys(column, number)
    path = [start]
    for number in range(numbers[start] + 1, numbers[end]):
        path.append((f"lane {number}", end[1]))
        if path[-1] not in numbers:
            columns[number].append(path[-1])
    return [*path, end]


def _place(columns: list[list[_Node]], paths: list[list[_Node]], top: int) -> dict[_Node, Box]:
    """Return the boxes, each about level with those that lead to it, so that few lines cross."""
    sources: dict[_Node, list[_Node]] = {}
    for path in paths:
        for start, end in pairwise(path):
            sources.setdefault(end, []).append(start)
    height = max(map(len, columns)) * _ROW_HEIGHT
    boxes: dict[_Node, Box] = {}

    def level(node: _Node) -> tuple[float, bool]:
        levels = [boxes[start].y for start in sources.get(node, ()) if start in boxes]
        return fmean(levels or [0]), node[0] != "task"

    for number, column in enumerate(columns):
        for place, (kind, name) in enumerate(sorted(column, key=level)):
            y = top + round((place + 0.5) * height / len(column))
            boxes[kind, name] = Box(kind, name, number * _COLUMN_WIDTH, y)
    return boxes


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
