"""A student's own `.py` files: those that they handed in, and those that their notebook writes with `%%writefile`."""

import dataclasses
import re
from collections.abc import Mapping

from olsgrade.grading.notebook import set_up, statements
from olsgrade.grading.notebook.cells import MAX_CELLS, MAX_CODE, Cell
from olsgrade.grading.notebook.statements import Code, Statement

# The first line of a cell like `%%writefile tools.py` or `%%file -a "my tools.py"`.
WRITEFILE = re.compile(r"\s*%%(?:write)?file +(?P<append>-a +|--append +)?[\"']?(?P<name>[^\n\"']+?)[\"']? *\n")
# A line like `%run tools.py` or `%run -i "my tools.py"`.
RUN = re.compile(r"^%run +(?:-\w+ +)*(?:\"(?P<quoted>[^\"\n]+)\"|'?(?P<bare>[^\s']+)).*$", re.MULTILINE)
FIRST_NUMBER = 10 * MAX_CELLS  # a file is parsed as a cell, with a number that no real cell has
MAX_RUN_DEPTH = 3  # of files that `%run` each other


class OwnFiles:
    """The own files of one student. `modules` has their parsed code, by each name under which it can be imported."""

    def __init__(self, cells: list[Cell], handed_in: Mapping[str, bytes]) -> None:
        """Parse the `.py` files in `handed_in`, and those that the cells write.

        The notebook may put a folder on `sys.path`, so the file `a/b.py` is both the module `a.b` and the module `b`.
        If there is also a file `b.py`, the module `b` is that file, since the shorter path wins.
        """
        self._characters_left = MAX_CODE  # for all the code that `%run` brings in
        self.modules: dict[str, Code] = {}
        sources = _sources(cells, handed_in)
        shortest_first = sorted(sources, key=len)
        for cell_number, module_name in enumerate(shortest_first, start=FIRST_NUMBER):
            source = set_up.without_self_checks(sources[module_name])
            file_as_cell = Cell(cell_number, "code", source, tag=module_name)
            code = statements.parse(file_as_cell)
            parts = module_name.split(".")
            for folders_left_out in range(len(parts)):
                self.modules.setdefault(".".join(parts[folders_left_out:]), code)

    def parse(self, cell: Cell) -> Code:
        """Parse a cell of the notebook. If it uses `%run` or `import *` on an own file, it binds that file's names."""
        source = self._with_runs_inlined(cell.source, MAX_RUN_DEPTH)
        code = statements.parse(dataclasses.replace(cell, source=source))
        return dataclasses.replace(code, statements=tuple(map(self._with_star_names, code.statements)))

    def _with_runs_inlined(self, source: str, depth_left: int) -> str:
        """Return the source with each `%run FILE` replaced by the code of that file.

        There are three exceptions:

        - If FILE holds the self-checks, the line is dropped.
        - If we do not have FILE, the line becomes an import, so that FILE is later reported as a missing module.
        - If the `%run` is nested too deeply, or would bring in too much code, the line stays as it is.
        """

        def replacement(run: re.Match[str]) -> str:
            """Return the code that takes the place of one `%run` line."""
            path = run["quoted"] or run["bare"]
            if set_up.is_self_checks_file(path):
                return ""
            name = _module_name(path)
            if name not in self.modules:
                name = name.rpartition(".")[2]  # without its folders, which may be those of the student's computer
            if name not in self.modules:
                identifier = re.sub(r"\W|^(?=\d)", "_", name)  # `2nd-try` becomes `_2nd_try`
                return f"from {identifier} import *  # {run[0]}"
            file_source = self.modules[name].cell.source
            self._characters_left -= len(file_source)
            if not depth_left or self._characters_left <= 0:
                return run[0]  # the line as it is
            return self._with_runs_inlined(file_source, depth_left - 1)

        if WRITEFILE.match(source):  # such a cell only writes its lines to a file
            return source
        return RUN.sub(replacement, source)

    def _with_star_names(self, statement: Statement) -> Statement:
        """Return the statement. If it is `from own_file import *`, set its `binds` to that file's public names."""
        module = self.modules.get(getattr(statement.node, "module", ""))  # only a `from ... import` has a "module"
        is_star_import = statement.is_blanket_import
        if module is None or not is_star_import:
            return statement
        names = (name for in_module in module.statements for name in in_module.binds)
        public_names = frozenset(name for name in names if not name.startswith("_"))
        return dataclasses.replace(statement, binds=public_names)


def _sources(cells: list[Cell], handed_in: Mapping[str, bytes]) -> dict[str, str]:
    """Return the text of each own file, by module name. `%%writefile` replaces a file, or with `-a` adds to it."""
    sources = {}
    for path, data in handed_in.items():
        if path.lower().endswith(".py") and len(data) <= MAX_CODE:
            text = data.decode("utf-8-sig", "replace")
            sources[_module_name(path)] = re.sub(r"\r\n?", "\n", text)
    for cell in cells:
        if cell.kind == "code" and (magic := WRITEFILE.match(cell.source)):
            name = _module_name(magic["name"])
            kept_text = (sources.get(name, "") + "\n") if magic["append"] else ""
            sources[name] = kept_text + cell.source[magic.end() :]
    return sources


def _module_name(path: str) -> str:
    """Return the name of the module at a path. `./lib/tools.py` gives "lib.tools", and `lib/__init__.py` "lib".

    Any other dot becomes `_`, so that the file `data.csv` is not taken for a module `csv`.
    """
    without_ending = re.sub(r"(?i)\.(py|ipynb)$|/__init__\.py$", "", path.replace("\\", "/"))
    parts = [part for part in without_ending.split("/") if part.strip(".")]  # without `.` and `..`
    return ".".join(part.replace(".", "_") for part in parts)
