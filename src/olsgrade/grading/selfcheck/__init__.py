"""The self-checks: the visible examples that a student runs in the notebook, in the student's own kernel.

`authoring/handout/selfcheck_bundle.py` copies these files, with all that they import from olsgrade, into one function
in one file for each lesson. That asks three things of them:

- No two files may define the same name, and they take names from each other only by `from olsgrade... import name`.
- They need nothing but NumPy, Matplotlib and the kernel's own IPython.
- They have no `match` statement, so that an old Python gets as far as `versions.py`.
"""
