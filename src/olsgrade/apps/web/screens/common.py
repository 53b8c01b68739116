"""What all screens share: the assignment that an address is about, and the two kinds of answer."""

import functools
import tomllib
from collections.abc import Iterable
from importlib import resources
from typing import Any

from babel import Locale
from flask import Blueprint, Response, abort, current_app, g, jsonify, render_template

from olsgrade.apps.web.background_jobs import Errand, Step
from olsgrade.apps.web.server_state import Notice, Site
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Wording, Words, worded
from olsgrade.grading import languages
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.steps import status
from olsgrade.teaching.steps.grade import Grading
from olsgrade.teaching.steps.session import Desk

of_course = Blueprint("course", __name__)
of_assignment = Blueprint("assignment", __name__, url_prefix="/a/<name>")


@of_assignment.url_value_preprocessor
def _take_name(endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.name = (values or {}).pop("name")


@of_assignment.url_defaults
def _give_name(endpoint: str, values: dict[str, Any]) -> None:
    values.setdefault("name", g.get("name"))


def site() -> Site:
    found: Site = current_app.extensions["olsgrade"]
    return found


def desk() -> Desk:
    if "desk" not in g:
        g.desk = site().office.desks.get(g.name) or (site().office.demo if g.name in site().errands else abort(404))
    found: Desk = g.desk
    return found


@functools.cache
def wording() -> Wording:
    return Wording(tomllib.loads((resources.files("olsgrade.apps.web") / "wording.toml").read_text("utf-8")))


@of_course.app_template_global()
def editions_of(stage: status.Stage) -> dict[str, str]:
    """The name of each language that the assignment has, by its code."""
    course = site().office.course
    others = (each for each in course.languages if languages.file_of(course, each, stage.assignment).is_file())
    return {each: Locale(ENGLISH).languages.get(each, each) for each in (ENGLISH, *others)}


def screen(template: str, **values: object) -> str:
    name = g.get("name", "")
    stage = status.stage(site().office, name, desk()) if name else None
    with worded(wording()):
        return render_template(template, stage=stage, errand=site().running(name), notice=site().notice(name), **values)


def done(said: Iterable[Words], go_to: str = "", download: str = "") -> Response:
    """Without an address, the browser loads its screen again."""
    site().notices[g.get("name", "")] = Notice(list(said), download=download)
    return jsonify(go=go_to)


def grading() -> Grading:
    """Refuses if the desk is busy, or if student code cannot be confined."""
    if site().running(g.name):
        raise UserError("Grading is still under way. Wait for it to finish.")
    return Grading(isolation.for_students(site().is_unconfined))


def start(step: Step, run: Grading, go_to: str = "") -> Response:
    site().errands[g.name] = Errand(step, desk().path, site().office.assignment_of(desk()), run)
    return jsonify(go=go_to)
