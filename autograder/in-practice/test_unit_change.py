from olsgrade.toolkit import MultipleChoice

exercise = MultipleChoice(
    "c",
    points=1,
    wrong={
        "a": "Least squares makes up for a new unit in the coefficient. Does every method let it do so at no cost?",
        "b": "The mean and the scale change along with the distances. Work out what that leaves of the factor 1000.",
        "d": "The standardised features are the same in any unit. Which fit sees the unit, and cares about it?",
    },
)
