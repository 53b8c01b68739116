from olsgrade.toolkit import Number

exercise = Number(
    3.0,
    tolerance=0.005,
    points=1,
    wrong={
        0.9: "This is the residual of the fit that has seen the row. The leverage says how much that fit hides.",
        0.27: "This multiplies the residual by 1 - h. Leaving a row out makes its miss larger.",
        0.9 / 0.7: "This divides the residual by the leverage itself. Look at the denominator again.",
        -3.0: "The sign is wrong. The prediction is subtracted from the target.",
        9.0: "This is the squared miss, or the prediction without the row. The miss itself is asked for.",
    },
)
