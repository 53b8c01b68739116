"""The errors that the command line prints as one line."""


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong and what to do."""


class DamagedError(UserError):
    """A stored file is missing, or is not what we wrote."""


class ChoiceError(UserError):
    """The user must choose among known things. The page shows them as a list, in a field with this name."""

    def __init__(self, question: str, field: str, choices: list[str]) -> None:
        super().__init__(f"{question} (--{field}, as one of {', '.join(map(repr, choices))})")
        self.question, self.field, self.choices = question, field, choices
