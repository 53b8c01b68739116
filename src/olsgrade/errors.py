"""The error that the command line prints as one line."""


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong and what to do."""
