# %% wrong: w1
def inverse_2x2(A):
    det = abs(A[0, 0] * A[1, 1] - A[0, 1] * A[1, 0])
    return np.array([[A[1, 1], -A[0, 1]], [-A[1, 0], A[0, 0]]]) / det

# %% wrong: w2
def inverse_2x2(A):
    adj = A[::-1, ::-1] * np.array([[1.0, -1.0], [-1.0, 1.0]])
    return adj / np.linalg.det(A)

# %% wrong: w3
def inverse_2x2(A):
    a, b, c, d = A.reshape(4)
    eps = 1e-12
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c + eps)

# %% wrong: w4
def inverse_2x2(A):
    (a, b), (c, d) = A
    det = a * d - b * c
    return np.array([[d / det, b / det], [c / det, a / det]])

# %% right: r1
def inverse_2x2(A):
    det = A[0, 0] * A[1, 1] - A[0, 1] * A[1, 0]
    return [[(-1) ** (r + c) * A[1 - c, 1 - r] / det for c in (0, 1)] for r in (0, 1)]
