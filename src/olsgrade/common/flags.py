"""A flag is a reason why a person must look at a submission before its mark is final.

The screens call a flag a doubt, and the key of its message starts with `doubt.`. The instructor settles it.
"""

from collections.abc import Iterable

import msgspec

from olsgrade.common.messages import Field, Message, Words, message

FlagIdentity = tuple[str, str]  # a flag's key and subject


class Flag(msgspec.Struct, frozen=True, omit_defaults=True):
    """One reason to look, with a message that gives the cause and the instructor's next step."""

    about: Message  # the message as it is stored. The property `message` adds the subject to it
    subject: str = ""  # what it concerns, such as a question or a file

    @staticmethod
    def with_key(key: str, /, subject: str = "", **fields: Field | Iterable[Words]) -> "Flag":
        """Make a flag from the key and the fields of its message."""
        return Flag(message(key, **fields), subject)

    @staticmethod
    def our_fault(error: Exception, question: str = "") -> "Flag":
        """Make the flag that says that the grader itself failed, on one question or else on the whole submission."""
        if question:
            return Flag.with_key("doubt.our-fault-on", subject=question, error=repr(error))
        return Flag.with_key("doubt.our-fault", error=repr(error))

    def __str__(self) -> str:
        return str(self.message)

    @property
    def key(self) -> str:
        return self.about.key

    @property
    def identity(self) -> FlagIdentity:
        """What a person settles. The same key with another subject must be settled again."""
        return self.key, self.subject

    @property
    def message(self) -> Message:
        """The flag's message, with the subject as one more field."""
        return Message(self.key, self.about.fields | {"subject": self.subject})

    @property
    def cause(self) -> str:
        """The text that says why the flag was raised, which is the message without its `step`."""
        return self.message.brief

    @property
    def step(self) -> str:
        """What the instructor is to do next, such as "Change it, keep it, or drop it." Students do not see it."""
        return self.message.more
