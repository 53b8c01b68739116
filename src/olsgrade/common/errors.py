"""The errors that the command line prints as one line, without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong and what to do."""


class DamagedError(UserError):
    """A stored file is missing, or is not what we wrote."""


class ChoiceError(UserError):
    """The user must choose among known things before the step can go on.

    The terminal asks for the option `--{field}`. The instructor's page shows `question` with a list of the `choices`,
    in a form field named `field`.
    """

    def __init__(self, question: str, field: str, choices: list[str]) -> None:
        listed = ", ".join(map(repr, choices))
        super().__init__(f"{question} (--{field}, as one of {listed})")
        self.question = question
        self.field = field
        self.choices = choices
