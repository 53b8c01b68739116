"""Reads and writes CSV files as spreadsheets save them, and guards text that a spreadsheet would run as a formula."""

import csv
import functools
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, as_lines, message

MAX_MEGABYTES = 32
MAX_BYTES = MAX_MEGABYTES << 20
SEPARATORS = ",;\t|"
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # the first bytes of an .xlsx or a zip, and of an .xls
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")  # such as "7", "-7,5", ".5" or "1e-05"
MAX_NUMBER_LENGTH = 99  # characters, so that no number is too large for a float
TITLE_ROWS = 10  # how far down the header may be


@dataclass
class Table:
    """A CSV file that has been read, with what it takes to write another in the same form.

    Every row is as long as the header. Empty rows are left out.
    """

    header: list[str]
    rows: list[list[str]]
    numbers: list[int]  # the number of each row, as a spreadsheet counts them
    separator: str
    newline: str
    encoding: str
    signature: str  # the byte order mark, if the file has one and the encoding does not write one itself. Otherwise ""

    def column(self, *titles: str) -> int | None:
        """Return the position of the column with the first of these titles that the header has, or None."""
        return find(self.header, *titles)

    def cell(self, row: list[str], *titles: str) -> str:
        """Return the row's text under the first of these titles that the header has, or "" if it has none."""
        column = self.column(*titles)
        return "" if column is None else row[column].strip()

    def encoded(self, rows: list[list[str]], quote_all: bool = False) -> bytes:
        """Return these rows as a CSV file with this table's separator, line ends and encoding.

        A character that the encoding lacks is written as in HTML, such as `&#322;`.
        """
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
    """Read a CSV file whose separator and encoding are not known. Rows above the header are skipped.

    Each separator is tried until `is_header` accepts one of the first `TITLE_ROWS` rows that are not empty. Return None
    if it never does.
    """
    text, encoding = text_in(path)
    byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""
    text = text.removeprefix(byte_order_mark)
    newline = "\r\n" if "\r\n" in text else "\n"
    for separator in SEPARATORS:
        # A wrong separator can make good quoting look broken, so the reading is strict only once the header is found.
        top_rows = _numbered_rows(path, text, separator, strict=False)[:TITLE_ROWS]
        for header_index, (_number, header) in enumerate(top_rows):
            if is_header(header):
                body = _numbered_rows(path, text, separator, strict=True)[header_index + 1 :]
                rows = [_padded(path, number, row, len(header)) for number, row in body]
                numbers = [number for number, _ in body]
                return Table(header, rows, numbers, separator, newline, encoding, byte_order_mark)
    return None


def text_in(path: Path) -> tuple[str, str]:
    """Return the text of a CSV file, and its guessed encoding. Refuse a file that is missing, huge or a workbook."""
    import ftfy  # slow to import

    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_MEGABYTES} MB, which no sheet of a class is.")
    data = path.read_bytes()
    if data.startswith(WORKBOOK_STARTS):
        raise UserError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
    return ftfy.guess_bytes(data)


def read_rows(path: Path, table: Table, read_row: Callable[[list[str]], object]) -> None:
    """Pass each row of the table to `read_row`, skipping any row that repeats the header.

    `read_row` refuses a row by raising `UserError`. The other rows are still read, and then one error lists those that
    were refused, up to `LISTED` of them.
    """
    problems = []
    for number, row in zip(table.numbers, table.rows, strict=True):
        try:
            if row != table.header:
                read_row(row)
        except UserError as error:
            problems.append(f"{path.name}, row {number}: {error}")
    if problems:
        lines = as_lines(message("import.bad-rows", items=problems, most=LISTED))
        raise UserError("\n".join(lines))


def typed_number(text: str) -> float | None:
    """Read a number that a person typed, with a decimal point or comma. Return None if it is no number."""
    if not NUMBER.fullmatch(text) or len(text) > MAX_NUMBER_LENGTH:
        return None
    return float(text.replace(",", "."))


def find(header: list[str], *titles: str) -> int | None:
    """Return the position of the first of these titles that the header has, whatever its case and punctuation."""
    plain_header = list(map(plain, header))
    for title in map(plain, titles):
        if title in plain_header:
            return plain_header.index(title)
    return None


@functools.lru_cache(maxsize=4096)
def plain(title: str) -> str:
    """Return only the letters and digits of a title, in lower case, so that "Student ID" matches "student_id"."""
    return re.sub(r"[\W_]", "", title.casefold())


def as_text(cell: str) -> str:
    """Put an apostrophe before a leading =, +, - or @, so that a spreadsheet does not run the cell as a formula.

    The same is done after a semicolon, a tab or a line break, where some spreadsheets start a new cell. So `=1;@x`
    becomes `'=1;'@x`. Spaces and quotation marks before the sign do not hide it.
    """
    # The group is where a cell may start, and the look-ahead asks for a sign there.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def unguarded(cell: str) -> str:
    """Remove the leading apostrophe that `as_text` added, from an id that was copied out of one of our tables.

    So `'-7` becomes `-7`. But `'t Hart` stays as it is, because `as_text` would not have put that apostrophe there.
    """
    after_first_character = cell[1:]
    was_guarded = as_text(after_first_character) == cell
    return after_first_character if was_guarded else cell


def _numbered_rows(path: Path, text: str, separator: str, strict: bool) -> list[tuple[int, list[str]]]:
    """Return the rows that are not empty, each with its number.

    A quotation mark that is never closed is an error if `strict` is true. Otherwise the rest of the file becomes part
    of the quoted cell.
    """
    csv.field_size_limit(MAX_BYTES)  # one cell may be as long as the largest file that we accept
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True)
    try:
        return [(number, row) for number, row in enumerate(reader, 1) if _has_text(row)]
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file (line {reader.line_num}: {error}). Save it again as CSV.") from error


def _padded(path: Path, number: int, row: list[str], width: int) -> list[str]:
    """Return the row with exactly `width` cells, by adding or dropping empty ones. Refuse text beyond that width."""
    if _has_text(row[width:]):
        raise UserError(
            f"{path}, row {number}: it has more cells than the header. Put quotes around a cell with a comma."
        )
    return row[:width] + [""] * (width - len(row))


def _has_text(cells: list[str]) -> bool:
    return any(map(str.strip, cells))
