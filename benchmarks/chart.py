"""The chart in docs/internals/benchmarks.md."""

import matplotlib
from matplotlib.figure import Figure

PANELS = {
    "first": "Right skill first\n(higher is better)",
    "delivered": "Right skill reaches the agent\n(higher is better)",
    "noise": "Fires on everyday prompts\n(lower is better)",
}


def draw_chart(rows, path):
    """`rows` holds each router's figures, ours first."""
    # Text stays text, and ids stay the same from one run to the next.
    matplotlib.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 10}
    figure = Figure(figsize=(9, 2.3), layout="constrained")
    colours = ["#1f6feb", *["#a8b1bb"] * (len(rows) - 1)]
    panels = figure.subplots(1, len(PANELS), sharey=True)
    for panel, (name, title) in zip(panels, PANELS.items(), strict=True):
        bars = panel.barh(list(rows), [row[name] for row in rows.values()], 0.65, color=colours)
        panel.bar_label(bars, fmt="%.0f%%", padding=3)
        panel.set_title(title, loc="left", fontsize=10)
        panel.set(xlim=(0, 105), xticks=[])
        panel.tick_params(length=0)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else {})
