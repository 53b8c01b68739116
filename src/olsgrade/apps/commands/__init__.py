"""The commands: each declares its options, calls a step, and prints what that returns."""
