"""Takes files, the network and system calls away from a student's process, and proves that they are gone."""
