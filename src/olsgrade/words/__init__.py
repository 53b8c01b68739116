"""Everything that olsgrade has to say is a key with fields. It becomes a sentence only when it is shown."""
