"""A list of students that the instructor made, nbgrader's, or Canvas's list of a group set. It takes no grades."""

from olsgrade.common import tables
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PLAIN, USERNAME, RosterRow
from olsgrade.results.lms.sheet import GradeColumn, Sheet

ID = ("canvas_user_id", "student", "id")
TEAM = ("team", "group_name", "group")


class OwnList(Sheet):
    lms = ""

    @staticmethod
    def is_header(row: list[str]) -> bool:
        return tables.find(row, *ID) is not None and tables.find(row, "name", "last_name", "email", *TEAM) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        cell = self.table.cell
        roster_row = RosterRow(
            id=cell(cells, *ID),
            name=cell(cells, "name") or f"{cell(cells, 'first_name')} {cell(cells, 'last_name')}".strip(),
            ids={
                PLAIN: cell(cells, *ID),
                NUMBER: cell(cells, "number", "user_id"),
                USERNAME: cell(cells, "username", "login_id"),
                EMAIL: cell(cells, "email"),
            },
            team=None if self.table.column(*TEAM) is None else cell(cells, *TEAM),
            shares=True,
        )
        return roster_row if roster_row.id else None
