"""The commands: each declares its options, calls a step of `teaching.steps` or `authoring`, and prints what that returns."""
