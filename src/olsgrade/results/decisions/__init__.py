"""What people said. Decisions are only ever added: a later one on the same matter overrules an earlier one."""
