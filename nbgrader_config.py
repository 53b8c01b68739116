"""Makes this folder an nbgrader course whose marks come from olsgrade. See docs/nbgrader.md."""

import os
from pathlib import Path

from sqlalchemy import URL

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "ols"
c.CourseDirectory.root = str(root)
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"

# The gradebook is not in nbgrader's default place on purpose. If this file fails to load, nbgrader finds no
# assignment and stops, where it would otherwise run notebooks unconfined and give marks for the self-checks.
(root / "results").mkdir(mode=0o700, exist_ok=True)
c.CourseDirectory.db_url = str(URL.create("sqlite", database=str(root / "results" / "gradebook.db")))
c.CourseDirectory.autograded_directory = "results/autograded"

# For a real class, set OLS_EXCHANGE to a folder that the students can reach, outside this one.
exchange = Path(os.environ.get("OLS_EXCHANGE", root / "exchange"))
exchange.mkdir(exist_ok=True)
c.Exchange.root = str(exchange)

c.GenerateAssignment.exporter_class = "olsgrade.routes.nbgrader_step.Handout"
c.Autograde.exporter_class = "olsgrade.routes.nbgrader_step.Grader"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = []
c.GenerateFeedback.exporter_class = "olsgrade.routes.nbgrader_step.Feedback"
c.ExportApp.plugin_class = "olsgrade.routes.nbgrader_step.Export"
