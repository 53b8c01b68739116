"""The self-checks, which run in the student's kernel. `selfcheck_bundle.py` copies them into one file for a lesson.

There they are joined into one function with all that they import from olsgrade. So no two such files may define the
same name, and they take names from each other only by `from olsgrade... import name`. They need nothing but NumPy,
Matplotlib and the kernel's own IPython. They have no `match`, so that an old Python gets as far as `versions.py`.
"""
