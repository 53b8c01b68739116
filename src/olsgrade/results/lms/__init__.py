"""One module for each LMS: how it names the files of a download, and how its grade sheet is read and filled in."""
