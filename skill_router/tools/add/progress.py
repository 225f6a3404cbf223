"""Progress through many skills, on standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from skill_router.base.terminal import Styled, warn

MANY = 10  # more skills than this get a progress line, and a summary in place of the details

Item = TypeVar("Item")


def with_progress(verb: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield the items. A terminal shows a running count; a log gets a line at each quarter."""
    total = len(items)
    if total <= MANY:
        yield from items
        return
    is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    quarters = {total * quarter // 4 for quarter in range(1, 5)} if total > 50 else {total}
    try:
        for number, item in enumerate(items, 1):
            line = f"{verb} skills: {number:,}/{total:,}"
            if is_live:
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            elif number in quarters:
                warn(Styled(line, "dim"))
            yield item
    finally:
        if is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
