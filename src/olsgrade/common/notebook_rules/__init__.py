"""Rules that the grader and the self-checks both apply, so that the two agree.

Their source is copied into the students' file of self-checks. `olsgrade.grading.selfcheck` says what that asks of them.
"""
