# %% wrong: w1
def inverse_2x2(A):
    det = (A[0][0] * A[1][1]) - (A[0][1] * A[1][0])
    return [[A[0][0] / det, -1 * A[0][1] / det],
            [-1 * A[1][0] / det, A[1][1] / det]]


# %% wrong: w2
def inverse_2x2(A):
    det = np.linalg.det(A)
    if np.isclose(det, 0):
        raise ValueError("Matrix is singular and cannot be inverted.")
    adj = np.array([[A[1, 1], -A[0, 1]], [-A[1, 0], A[0, 0]]])
    return adj / det


# %% wrong: w3
def inverse_2x2(A):
    (a, b), (c, d) = A
    det = a * d - b * c
    if abs(det) < 1e-10:
        return None
    return [[d / det, -b / det], [-c / det, a / det]]


# %% right: r1
def inverse_2x2(A: list[list[float]]) -> list[list[float]]:
    a, b, c, d = A[0][0], A[0][1], A[1][0], A[1][1]
    determinant = a * d - b * c
    if determinant == 0:
        return None
    return [[d / determinant, -b / determinant], [-c / determinant, a / determinant]]
