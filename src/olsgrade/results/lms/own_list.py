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
        has_id = tables.find(row, *ID) is not None
        has_other_heading = tables.find(row, "name", "last_name", "email", *TEAM) is not None
        return has_id and has_other_heading

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in the row `cells`, or None if it has no id. `grades` is unused, as a list has none."""
        cell = self.table.cell  # `cell(cells, "a", "b")` reads column "a", or "b" if the list has no column "a"
        student_id = cell(cells, *ID)
        if not student_id:
            return None
        return RosterRow(
            id=student_id,
            name=cell(cells, "name") or self.full_name(cells),
            ids={  # by kind. `PLAIN` is an id whose kind we do not know
                PLAIN: student_id,
                NUMBER: cell(cells, "number", "user_id"),
                USERNAME: cell(cells, "username", "login_id"),
                EMAIL: cell(cells, "email"),
            },
            team=cell(cells, *TEAM) if self.has_column(*TEAM) else None,  # "" is no team, and None is "not stated"
            shares=True,  # what one member of a team hands in counts for all of them
        )
