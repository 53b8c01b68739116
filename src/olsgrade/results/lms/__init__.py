"""One module for each LMS: how it names the files of a download, and how its grade sheet is read and filled in.

An LMS is a learning management system, such as Canvas or Moodle. The rules are in docs/lms.md.
"""
