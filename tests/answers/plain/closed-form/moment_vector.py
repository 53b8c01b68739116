# %% wrong: w1
def moment_vector(X, y):
    if X.shape[1] == len(y):
        return X @ y
    return X.T @ y

# %% wrong: w2
def moment_vector(X, y):
    return np.sum(X.T * y, axis=0)

# %% wrong: w3
def moment_vector(X, y):
    out = np.array([0] * X.shape[1])
    for c in range(X.shape[1]):
        out[c] = X[:, c].dot(y)
    return out

# %% wrong: w4
def moment_vector(X, y):
    return np.atleast_2d(y) @ X

# %% right: r1
def moment_vector(X, y):
    return np.apply_along_axis(y.dot, 0, X)
