# %% wrong: w1
def sensitivity(X, y, i, j, delta):
    Z = X.copy()
    Z[i, j] += abs(delta)
    fit = lambda M: np.linalg.lstsq(M, y, rcond=None)[0]
    return np.linalg.norm(fit(Z) - fit(X)) / np.linalg.norm(fit(X))

# %% wrong: w2
def sensitivity(X, y, i, j, delta):
    Z = np.copy(X)
    Z[i, j] += delta
    b = np.linalg.solve(X.T @ X, X.T @ y)
    d = np.linalg.solve(Z.T @ Z, Z.T @ y) - b
    return (d @ d) / (b @ b)

# %% wrong: w3
def sensitivity(X, y, i, j, delta):
    Z = X.copy()
    Z[:, j] += delta
    b0, b1 = [np.linalg.lstsq(M, y, rcond=None)[0] for M in (X, Z)]
    return np.linalg.norm(b1 - b0) / np.linalg.norm(b0)

# %% wrong: w4
def sensitivity(X, y, i, j, delta):
    Z = X.copy()
    Z[i - 1, j - 1] += delta
    b = np.linalg.pinv(X) @ y
    return np.linalg.norm(np.linalg.pinv(Z) @ y - b) / np.linalg.norm(b)

# %% right: r1
def sensitivity(X, y, i, j, delta):
    m, n = X.shape
    Z = X + delta * np.outer(np.eye(m)[i], np.eye(n)[j])
    b = np.linalg.lstsq(X, y, rcond=None)[0]
    change = np.linalg.lstsq(Z, y - Z @ b, rcond=None)[0]
    return np.linalg.norm(change) / np.linalg.norm(b)
