"""Why a person must look before a mark can stand."""

from collections.abc import Iterable

import msgspec

from olsgrade.common.messages import Field, Message, Words, message

FlagIdentity = tuple[str, str]  # a flag's key and subject, which is what a person settles


class Flag(msgspec.Struct, frozen=True, omit_defaults=True):
    """The catalogue's entry gives the cause. Its `.more` is the instructor's next step, which students do not see."""

    about: Message
    subject: str = ""  # such as a question or a file; a flag with another subject must be settled again

    @staticmethod
    def with_key(key: str, /, subject: str = "", **fields: Field | Iterable[Words]) -> "Flag":
        return Flag(message(key, **fields), subject)

    @staticmethod
    def our_fault(error: Exception, question: str = "") -> "Flag":
        if question:
            return Flag.with_key("doubt.our-fault-on", question, error=repr(error))
        return Flag.with_key("doubt.our-fault", error=repr(error))

    def __str__(self) -> str:
        return str(self.message)

    @property
    def key(self) -> str:
        return self.about.key

    @property
    def identity(self) -> FlagIdentity:
        return self.key, self.subject

    @property
    def message(self) -> Message:
        return Message(self.key, self.about.fields | {"subject": self.subject})

    @property
    def cause(self) -> str:
        return self.message.brief

    @property
    def step(self) -> str:
        return self.message.more
