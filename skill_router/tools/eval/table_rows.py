"""Cases as CSV or TSV, the way spreadsheets save them."""

import csv
import io
import re
from itertools import islice, zip_longest

from skill_router.base.errors import did_you_mean
from skill_router.base.terminal import counted, one_line
from skill_router.tools.eval.rows import KEYS, CaseRow, RowError

# A spreadsheet's CSV has semicolons wherever the comma is the decimal sign.
_DELIMITERS = (",", ";", "\t", "|")
_MAX_LINES_ABOVE_HEADER = 50
_OTHER_HEADINGS = {
    "prompts": "prompt",
    "expected": "expect",
    "expected_skill": "expect",
    "expected_skills": "expect",
    "rejected": "reject",
}
_BETWEEN_NAMES = re.compile(r"[,;|\n]")
_NO_SKILL = ("", "-", "–", "—", "none", "(none)")
# What a spreadsheet leaves of a cell that starts with =, + or -, which it takes for a formula.
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")


def has_header(text: str) -> bool:
    return _find_header(text, known_columns=2) is not None


def read(text: str) -> list[CaseRow]:
    """Return a row for each line under the header that is not empty. Titles are passed over."""
    header = _find_header(text, known_columns=2) or _find_header(text, known_columns=1)
    if header is None:
        raise RowError(1, "no row names the columns. Add one that has prompt and expect.")
    first_line, delimiter = header
    lines = io.StringIO(text).readlines()[first_line - 1 :]
    try:
        records = _records(lines, first_line, delimiter, quoted=True)
    except RowError:
        if delimiter != "\t":
            raise
        # Some programs write TSV with no quoting, so that a quotation mark is only text.
        records = _records(lines, first_line, delimiter, quoted=False)
    columns = _columns(records[0][1])
    _check_columns(columns, first_line)
    rows = []
    for line, cells in records[1:]:
        is_filled = any(cell for name, cell in zip_longest(columns, cells) if name in (*KEYS, None))
        # Tables that were joined end to end repeat their header.
        if is_filled and _columns(cells) != columns:
            rows.append(_row(line, cells, columns))
    slip = _slip(columns, ["reject", "also_ok"])
    if rows and slip:
        rows[0] = rows[0].replace(warning=f"{slip} {rows[0].warning}".rstrip())
    return rows


def _find_header(text: str, known_columns: int) -> tuple[int, str] | None:
    """Return the number of the line that names the columns, and the delimiter in it."""
    for number, line in enumerate(islice(io.StringIO(text), _MAX_LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            columns = _columns(line.replace('"', "").split(delimiter))
            if "prompt" in columns and len(set(columns).intersection(KEYS)) >= known_columns:
                return number, delimiter
    return None


def _records(
    lines: list[str], first_line: int, delimiter: str, *, quoted: bool
) -> list[tuple[int, list[str]]]:
    """Return the cells of each record, with the line on which it starts."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    records = []
    line = first_line
    try:
        for cells in reader:
            records.append((line, [cell.strip() for cell in cells]))
            line = first_line + reader.line_num
    except csv.Error as error:
        remedy = 'Put the whole cell in quotes, and double each " inside it.'
        raise RowError(line, f"not a valid row ({error}). {remedy}") from None
    return records


def _columns(headings: list[str]) -> list[str]:
    names = ["_".join(re.findall(r"[^\W_]+", heading.lower())) for heading in headings]
    return [_OTHER_HEADINGS.get(name, name) for name in names]


def _slip(columns: list[str], keys: list[str]) -> str:
    """Return a sentence on a column whose name looks like a slip for one of `keys`, or ""."""
    missing = [key for key in keys if key not in columns]
    for name in columns:
        hint = did_you_mean(name, missing)
        if hint and name not in KEYS:
            return f"the column '{one_line(name, 60)}' is not read.{hint}"
    return ""


def _check_columns(columns: list[str], line: int) -> None:
    if slip := _slip(columns, ["expect"]):
        raise RowError(line, slip)
    if columns.count("prompt") > 1:
        raise RowError(line, "two columns are named prompt. Rename one.")
    if "expect" not in columns and "reject" not in columns:
        raise RowError(line, "no column is named expect. Add one that lists the right skills.")


def _row(line: int, cells: list[str], columns: list[str]) -> CaseRow:
    if any(cells[len(columns) :]):
        cause = f"{len(cells)} cells stand under {counted(len(columns), 'column')}"
        return CaseRow(line, None, f"{cause}. Put quotes around a cell that holds the delimiter.")
    under: dict[str, list[str]] = {name: [] for name in columns}
    for name, cell in zip(columns, cells, strict=False):
        under[name].append(cell)
    prompt = "".join(under["prompt"])
    lists = {key: _names(under[key]) for key in ("expect", "reject", "also_ok") if key in under}
    if not prompt:
        return CaseRow(line, None, "the prompt is empty. Fill it in, or delete the row.")
    if prompt in _FORMULA_ERRORS:
        cause = f"the prompt is {prompt}, so the spreadsheet took it for a formula"
        return CaseRow(line, None, f"{cause}. Format the column as text, and type it again.")
    expected = under.get("expect", [])
    warning = ""
    if lists.get("reject") and not any(expected):
        lists.pop("expect", None)  # it says only what is wrong
    elif "expect" in lists and not expected:
        warning = "the row has no cell for expect, so it counts as a prompt that needs no skill."
    return CaseRow(line, {"prompt": prompt, **lists}, warning=warning)


def _names(cells: list[str]) -> list[str]:
    """Return the names in the cells, which may also be written as lists are in JSON or Python."""
    names = []
    for cell in cells:
        for part in _BETWEEN_NAMES.split(cell.strip("[]")):
            name = part.strip().strip("\"'")
            if name.lower() not in _NO_SKILL:
                names.append(name)
    return names
