"""A list of students that the instructor made, or Canvas's list of a group set. It takes no grades."""

from olsgrade import tables
from olsgrade.decisions.on_roster import Member
from olsgrade.lms.sheet import Item, Sheet

ID = ("canvas_user_id", "student")
TEAM = ("team", "group_name", "group")


class OwnList(Sheet):
    lms = ""

    @staticmethod
    def is_header(row: list[str]) -> bool:
        return tables.find(row, *ID) is not None and tables.find(row, "name", "email", *TEAM) is not None

    def member(self, cells: list[str], item: Item | None) -> Member | None:
        cell = self.table.cell
        member = Member(
            id=cell(cells, *ID),
            name=cell(cells, "name"),
            lasting={
                "number": cell(cells, "number", "user_id"),
                "username": cell(cells, "username", "login_id"),
                "email": cell(cells, "email"),
            },
            team=None if self.table.column(*TEAM) is None else cell(cells, *TEAM),
            shares=True,
        )
        return member if member.id else None
