"""A grade sheet from Canvas or Moodle: finds its columns, and writes it back in the form in which it came."""

import csv
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

from olsgrade.errors import UserError

MAX_BYTES = 32 << 20
NUMBER = re.compile(r"\d+(?:([.,])\d+)?")
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*(\d+)")  # "Participant 7301", in any language
CANVAS_COLUMN = re.compile(r"(.*) \(\d+\)")


@dataclass
class Sheet:
    rows: list[list[str]]  # from the header on
    separator: str
    encoding: str
    newline: str
    column: int = 0
    maximum: float | None = None
    decimal_mark: str = "."

    def students(self, lms: str) -> list[tuple[str, list[str]]]:
        """Each student's id, as in the download's file names, with their row."""
        column = _id_column(self.rows, lms)
        assert column is not None
        pattern = re.compile(r"(\d+)(?:[.,]0+)?") if lms == "Canvas" else PARTICIPANT
        cells = ((row[column].strip(), row) for row in self.rows[1:])
        return [(match[1] if (match := pattern.fullmatch(cell)) else cell, row) for cell, row in cells if cell]

    def put(self, row: list[str], points: float) -> None:
        row[self.column] = f"{points:.2f}".replace(".", self.decimal_mark)

    def encoded(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return text.getvalue().encode(self.encoding, "surrogateescape")


def read(path: Path, lms: str, assignment: str, column: str | None) -> Sheet:
    sheet = _table(path, lms)
    header = [plain(title) for title in sheet.rows[0]]
    if lms == "Canvas":
        points = next((row for row in sheet.rows if "pointspossible" in map(plain, row)), [""] * len(header))
        titles = {
            i: plain(m[1] if (m := CANVAS_COLUMN.fullmatch(t.strip())) else t) for i, t in enumerate(sheet.rows[0])
        }
        found = [i for i, title in titles.items() if title == plain(column or assignment)]
        found = found or [i for i, title in titles.items() if not column and plain(assignment) in title]
    else:
        # Whatever the language, the maximum is one number all the way down, and the grade stands just before it.
        columns = [{cell.strip() for cell in cells} - {""} for cells in zip(*sheet.rows[1:], strict=True)]
        constant = [i for i, cells in enumerate(columns) if len(cells) == 1 and NUMBER.fullmatch(min(cells))]
        most = next(
            (i for i, title in enumerate(header) if title in ("maximumgrade", "bestwertung")),
            constant[-1] if constant else 0,
        )
        found = [i for i, title in enumerate(header) if title in ("grade", "bewertung")] or (
            [most - 1] if most > 1 else []
        )
        points = [min(columns[most], default="") if most else ""] * len(header)
    if column and (lms == "Moodle" or plain(column) in header):
        found = [i for i, title in enumerate(header) if title == plain(column)]
    if len(found) != 1:
        raise UserError(
            f"Which column of {path} takes the grade? Pass --column with one of: {', '.join(sheet.rows[0])}"
        )
    sheet.column = found[0]
    maximum = points[sheet.column].strip()
    if maximum and not NUMBER.fullmatch(maximum):
        raise UserError(
            f"{path} gives {maximum!r} as the maximum of {sheet.rows[0][sheet.column]}, which is not a number."
        )
    sheet.maximum = float(maximum.replace(",", ".") or 0) or None
    cells = [maximum, *(cell.strip() for row in sheet.rows[1:] for cell in row[sheet.column :])]
    marks = (match[1] for cell in cells if (match := NUMBER.fullmatch(cell)) and match[1])
    sheet.decimal_mark = next(marks, "," if sheet.separator == ";" else ".")
    return sheet


def _table(path: Path, lms: str) -> Sheet:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is not a file of at most {MAX_BYTES >> 20} MB.")
    data = path.read_bytes()
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding, "surrogateescape")  # names in any 8-bit encoding pass through untouched
        for separator in ",;\t|":
            rows = [
                row
                for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=False)
                if any(map(str.strip, row))
            ]
            for start in range(min(len(rows) - 1, 10)):  # past any title that was typed above the header
                width = len(rows[start])
                table = [row + [""] * (width - len(row)) for row in rows[start:]]
                if sum(map(bool, rows[start])) > 2 and _id_column(table, lms) is not None:
                    if long := next((row for row in table if any(row[width:])), None):
                        raise UserError(
                            f"In {path}, the row of {long[0]} has more cells than the header. Download it again."
                        )
                    return Sheet(
                        [row[:width] for row in table], separator, encoding, "\r\n" if "\r\n" in text else "\n"
                    )
    except (csv.Error, UnicodeError) as error:
        raise UserError(f"{path} is not a CSV file ({error}). Download it again from {lms}.") from error
    wanted = "ID column" if lms == "Canvas" else "column of identifiers like 'Participant 7301'"
    raise UserError(f"{path} has no {wanted}, or no students. Use the CSV sheet that {lms} exports.")


def _id_column(rows: list[list[str]], lms: str) -> int | None:
    header = [plain(title) for title in rows[0]]
    if lms == "Canvas":
        return header.index("id") if "id" in header and {"student", "lastname"} & set(header) else None
    named = [i for i, title in enumerate(header) if title in ("identifier", "id")]
    return next(
        (
            i
            for i in [*named, 0]
            if PARTICIPANT.fullmatch(rows[1][i].strip()) and not PARTICIPANT.fullmatch(rows[0][i].strip())
        ),
        None,
    )


def plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())
