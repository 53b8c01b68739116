"""Calls and feedback as plain text."""

from olsgrade.grading.case import Case
from olsgrade.grading.findings import ExerciseResult, points_for
from olsgrade.sandbox import wire


def paste(function: str, case: Case) -> str:
    """Code that makes exactly this call."""
    lines = []
    for name, value in case.args.items():
        if isinstance(value, wire.Array) and value.shape:
            rows = wire.unpack(value).tolist()
            gap = ",\n" + " " * len(f"{name} = np.array([") if len(value.shape) > 1 else ", "
            order = ', order="F"' if value.column_major else ""
            lines.append(f"{name} = np.array([{gap.join(map(repr, rows))}]{order})")
        else:
            lines.append(f"{name} = {_literal(value)}")
    return "\n".join([*lines, f"{function}({', '.join(case.args)})"])


def _literal(value: wire.Value) -> str:
    if isinstance(value, wire.Array):
        return f"np.array({wire.unpack(value).tolist()})" if value.shape else f'float("{wire.unpack(value)}")'
    if not isinstance(value, wire.Items):
        return repr(value)
    items = list(map(_literal, value.values))
    if value.kind == "dict":
        return "{" + ", ".join(f"{key!r}: {item}" for key, item in zip(value.keys, items, strict=True)) + "}"
    return f"[{', '.join(items)}]" if value.kind == "list" else f"({', '.join(items)}{',' * (len(items) == 1)})"


def feedback(result: ExerciseResult) -> str:
    points = "" if result.score is None else f", {result.score:g} of {result.max_score:g} points"
    lines = [
        f"{result.name}: {result.status}{points}",
        result.doubt.cause if result.doubt else "",
        *result.explanation,
        *of_share(result),
        *result.advice,
    ]
    lines += [f"  {'passed' if check.passed else 'FAILED'}  {check.title}" for check in result.checks]
    if example := result.example:
        lines += ["Try this call:", example.call, example.remark]
        lines += ["Your result:", example.got, "Expected:", example.expected]
    return "\n".join(filter(None, lines))


def of_share(result: ExerciseResult) -> list[str]:
    """Why a wrong answer has the points that it has."""
    if result.share is None:
        return []
    checks = f"The checks that it passes earn {result.floor:g} point{'' if result.floor == 1 else 's'}"
    if not result.reason:
        return [f"{checks}."] if result.floor else []
    percent = f"{round(100 * result.share)}%"
    if result.floor and result.floor == points_for(result.share, result.max_score):
        return [f"{checks}."]
    if result.floor > points_for(result.share, result.max_score):
        otherwise = f"the {percent} that it would keep because {result.reason}"
        return [f"{checks}. That counts, since it is more than {otherwise}."]
    return [f"It keeps {percent} of the points, because {result.reason}."]
