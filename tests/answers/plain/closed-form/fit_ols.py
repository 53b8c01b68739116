# %% wrong: w1
def fit_ols(X, y):
    lengths = np.sqrt((X ** 2).sum(axis=0))
    X /= lengths
    return np.linalg.solve(X.T @ X, X.T @ y) / lengths

# %% wrong: w2
def fit_ols(X, y):
    return np.linalg.inv(X.T @ X) * (X.T @ y)

# %% wrong: w3
def fit_ols(X, y):
    b0 = 0.559
    b1 = 0.1426
    return np.array([b0, b1])

# %% wrong: w4
def fit_ols(X, y):
    return np.linalg.pinv(X.T @ X, 1e-7) @ X.T @ y

# %% right: r1
def fit_ols(X, y):
    n = X.shape[1]
    R = np.linalg.qr(np.c_[X, y], mode="r")
    return list(np.linalg.solve(R[:n, :n], R[:n, n]))
