"""Rules that the grader and the self-checks both apply, so that the two agree.

They are copied into notebooks: see `olsgrade.grading.selfcheck` for what that asks of them.
"""
