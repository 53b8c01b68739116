from olsgrade.toolkit import MultipleChoice

exercise = MultipleChoice(
    "b",
    points=1,
    wrong={
        "a": "The fit has adapted to the noise in those very rows. Its error on them tends to be too small.",
        "c": "That score tends to flatter the winner. The best of 200 noisy scores is partly the luckiest.",
        "d": "That average describes all the candidates, the poor ones included. You keep only one of them.",
    },
)
