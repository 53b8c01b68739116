"""Makes this folder an nbgrader course whose marks come from olsgrade. See docs/nbgrader.md."""

from pathlib import Path

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "ols"
c.CourseDirectory.root = str(root)
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"

# The gradebook is not in nbgrader's default place on purpose. If this file fails to load, nbgrader finds no
# assignment and stops, where it would otherwise run notebooks unconfined and give marks for the self-checks.
(root / "results").mkdir(mode=0o700, exist_ok=True)
c.CourseDirectory.db_url = f"sqlite:///{root / 'results' / 'gradebook.db'}"
c.CourseDirectory.autograded_directory = "results/autograded"

c.Autograde.exporter_class = "olsgrade.routes.nbgrader_step.Grader"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = []
