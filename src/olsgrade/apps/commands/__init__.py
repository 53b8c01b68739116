"""The commands: each declares its options, calls a step of `week` or `authoring`, and prints what that returns."""
