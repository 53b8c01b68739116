"""Processes that are forked from one which has spent its seconds on the imports already."""

import multiprocessing

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["nbgrader.apps.nbgraderapp", "olsgrade.run.pool", "olsgrade.engine.engine"])
