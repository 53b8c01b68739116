"""The self-checks, which run in the student's kernel. `authoring/embed.py` copies them into each notebook.

There the files are joined into one, so no two may define the same name, and they take names from each other only by
`from olsgrade... import name`. They need nothing but NumPy, Matplotlib and the kernel's own IPython.
"""
