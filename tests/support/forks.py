"""Processes that are forked from one which has spent its seconds on the imports already."""

import multiprocessing

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["nbgrader.apps.nbgraderapp", "olsgrade.results.autograde.pool", "olsgrade.grading.engine.engine"]
)
