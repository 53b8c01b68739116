from olsgrade.toolkit import Number

exercise = Number(
    (1 - 0.95**2) ** -0.5,
    tolerance=0.005,
    points=1,
    wrong={
        1 / (1 - 0.95**2): "This is the factor for the variance. How does a standard error relate to a variance?",
        (1 - 0.95) ** -0.5: "This uses the correlation in place of R². Square it first.",
        1 / (1 - 0.95): "This uses the correlation in place of R², and is a factor for the variance. Mend both.",
        (1 - 0.95**2) ** 0.5: "This factor is upside down. A correlation makes the standard error larger.",
    },
)
