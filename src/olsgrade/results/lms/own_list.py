"""Reads a list of students that takes no grades: the instructor's own, nbgrader's, or that of a Canvas group set."""

from olsgrade.common import tables
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PLAIN, USERNAME, RosterRow
from olsgrade.results.lms.sheet import GradeColumn, Sheet

# The headings that a column may have. The first that the list has is used.
ID = ("canvas_user_id", "student", "id")
TEAM = ("team", "group_name", "group")


class OwnList(Sheet):
    lms = ""

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row has a heading for the id, and one for a name, an e-mail address or a team."""
        return tables.find(row, *ID) is not None and tables.find(row, "name", "last_name", "email", *TEAM) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row, or None if the row has no id."""
        cell = self.table.cell
        student_id = cell(cells, *ID)
        if not student_id:
            return None
        return RosterRow(
            id=student_id,
            name=cell(cells, "name") or self.full_name(cells),
            ids={
                PLAIN: student_id,
                NUMBER: cell(cells, "number", "user_id"),
                USERNAME: cell(cells, "username", "login_id"),
                EMAIL: cell(cells, "email"),
            },
            team=cell(cells, *TEAM) if self.has_column(*TEAM) else None,  # "" is no team, and None is "not stated"
            shares=True,  # what one member of a team hands in counts for all of them
        )
