"""CSV files as spreadsheets save them, and text that a spreadsheet must not run."""

import csv
import functools
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, as_lines, message

MAX_BYTES = 32 << 20
SEPARATORS = ",;\t|"
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")
TITLE_ROWS = 10  # how far down the header may be


@dataclass
class Table:
    """Every row is as long as the header. Empty rows are left out."""

    header: list[str]
    rows: list[list[str]]
    numbers: list[int]  # of the rows, as a spreadsheet counts them
    separator: str
    newline: str
    encoding: str
    signature: str  # the byte order mark, where the encoding does not write one itself

    def column(self, *titles: str) -> int | None:
        return find(self.header, *titles)

    def cell(self, row: list[str], *titles: str) -> str:
        """Empty if there is no such column."""
        column = self.column(*titles)
        return "" if column is None else row[column].strip()

    def encoded(self, rows: list[list[str]], quote_all: bool = False) -> bytes:
        """Other rows, in the form in which this table came. A sign that its encoding lacks is written as in HTML."""
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        )
        writer.writerows(rows)
        return (self.signature + text.getvalue()).encode(self.encoding, "xmlcharrefreplace")


def read(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """None if no row near the top is the header, with any separator."""
    whole, encoding = text_in(path)
    text = whole.removeprefix("\ufeff")
    signature = whole.removesuffix(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    for separator in SEPARATORS:
        rows = _rows(path, text, separator, strict=False)
        start = next((index for index, (_, row) in enumerate(rows[:TITLE_ROWS]) if is_header(row)), None)
        if start is not None:
            (_, header), *body = _rows(path, text, separator, strict=True)[start:]
            padded = [_fitted(path, number, row, len(header)) for number, row in body]
            numbers = [number for number, _ in body]
            return Table(header, padded, numbers, separator, newline, encoding, signature)
    return None


def text_in(path: Path) -> tuple[str, str]:
    """Return the text of a CSV file, and its encoding."""
    import ftfy  # slow to import

    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MB, which no sheet of a class is.")
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
    return ftfy.guess_bytes(data)


def read_rows(path: Path, table: Table, read_row: Callable[[list[str]], object]) -> None:
    """Pass each row to `read_row`. If it refuses any, raise one error that lists them all."""
    problems = []
    for number, row in zip(table.numbers, table.rows, strict=True):
        try:
            if row != table.header:
                read_row(row)
        except UserError as error:
            problems.append(f"{path.name}, row {number}: {error}")
    if problems:
        raise UserError("\n".join(as_lines(message("import.bad-rows", items=problems, most=LISTED))))


def typed_number(text: str) -> float | None:
    """Read a number that a person typed, with a decimal point or comma. None if it is no number."""
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) and len(text) < 100 else None


def find(header: list[str], *titles: str) -> int | None:
    """The column with the first of these titles that there is, whatever its case and punctuation."""
    known = list(map(plain, header))
    return next((known.index(title) for title in map(plain, titles) if title in known), None)


@functools.lru_cache(maxsize=4096)
def plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell, also one that splits rows at semicolons or tabs."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def unguarded(cell: str) -> str:
    """Undoes `as_text`, for an id that was copied from one of our tables."""
    return cell[1:] if cell == as_text(cell[1:]) else cell


def _rows(path: Path, text: str, separator: str, strict: bool) -> list[tuple[int, list[str]]]:
    """Strictly read, a quotation mark that is never closed cannot swallow the rows below it."""
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True)
    try:
        return [(number, row) for number, row in enumerate(reader, 1) if any(map(str.strip, row))]
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file (line {reader.line_num}: {error}). Save it again as CSV.") from error


def _fitted(path: Path, number: int, row: list[str], width: int) -> list[str]:
    if any(map(str.strip, row[width:])):
        raise UserError(
            f"{path}, row {number}: it has more cells than the header. Put quotes around a cell with a comma."
        )
    return [*row, *[""] * width][:width]
