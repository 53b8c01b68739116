"""The errors that the command line prints as one line."""


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong and what to do."""


class DamagedError(UserError):
    """A stored file is missing, or is not what we wrote."""
