"""The `.py` files that a student handed in, or that their notebook writes with `%%writefile`."""

import dataclasses
import re
from collections.abc import Mapping

from olsgrade.grading.notebook import set_up, statements
from olsgrade.grading.notebook.cells import MAX_CELLS, MAX_CODE, Cell
from olsgrade.grading.notebook.statements import Code

WRITEFILE = re.compile(r"\s*%%(?:write)?file +(?P<append>-a +|--append +)?[\"']?(?P<name>[^\n\"']+?)[\"']? *\n")
RUN = re.compile(r"^%run +(?:-\w+ +)*(?:\"(?P<quoted>[^\"\n]+)\"|'?(?P<bare>[^\s']+)).*$", re.MULTILINE)
FIRST_NUMBER = 10 * MAX_CELLS  # a file counts as a cell, with a number that no cell has


class OwnFiles:
    def __init__(self, cells: list[Cell], handed_in: Mapping[str, bytes]) -> None:
        sources = {
            _module(name): re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
            for name, data in handed_in.items()
            if name.lower().endswith(".py") and len(data) <= MAX_CODE
        }
        for cell in cells:
            if cell.kind == "code" and (written := WRITEFILE.match(cell.source)):
                name = _module(written["name"])
                before = sources.get(name, "") + "\n" if written["append"] else ""
                sources[name] = before + cell.source[written.end() :]
        self._room = MAX_CODE  # for all that `%run` brings in
        # A folder may have been put on the path, so a file answers to each tail of its dotted name.
        self.modules: dict[str, Code] = {}
        for number, name in enumerate(sorted(sources, key=len), FIRST_NUMBER):
            code = statements.parse(Cell(number, "code", set_up.without_self_checks(sources[name]), name))
            parts = name.split(".")
            for start in range(len(parts)):
                self.modules.setdefault(".".join(parts[start:]), code)

    def parse(self, cell: Cell) -> Code:
        """With each `%run` replaced by its file, and each `import *` of an own file knowing the names that it binds."""
        code = statements.parse(dataclasses.replace(cell, source=self._inlined(cell.source, depth=3)))
        return dataclasses.replace(code, statements=tuple(map(self._with_names, code.statements)))

    def _inlined(self, source: str, depth: int) -> str:
        def content(line: re.Match[str]) -> str:
            path = line["quoted"] or line["bare"]
            if set_up.is_self_checks_file(path):
                return ""
            name = _module(path).rpartition(".")[2]
            if name not in self.modules:
                missing = re.sub(r"\W|^(?=\d)", "_", name)
                return f"from {missing} import *  # {line[0]}"
            text = self.modules[name].cell.source
            self._room -= len(text)
            return self._inlined(text, depth - 1) if depth and self._room > 0 else line[0]

        return source if WRITEFILE.match(source) else RUN.sub(content, source)

    def _with_names(self, statement: statements.Statement) -> statements.Statement:
        module = self.modules.get(getattr(statement.node, "module", "")) if statement.blanket_import else None
        if module is None:
            return statement
        names = (name for each in module.statements for name in each.binds if not name.startswith("_"))
        return dataclasses.replace(statement, binds=frozenset(names))


def _module(path: str) -> str:
    parts = re.sub(r"(?i)\.(py|ipynb)$|/__init__\.py$", "", path.replace("\\", "/")).split("/")
    return ".".join(part for part in parts if part.strip("."))
