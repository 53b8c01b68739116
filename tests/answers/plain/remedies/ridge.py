# %% wrong: w1
def ridge(X, y, lam):
    lam = max(lam, 1e-8)
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

# %% wrong: w2
def ridge(X, y, lam):
    A = X.T @ X - lam * np.eye(X.shape[1])
    return np.linalg.inv(A) @ (X.T @ y)

# %% wrong: w3
def ridge(X, y, lam):
    Xc, yc = X - X.mean(0), y - y.mean()
    return np.linalg.solve(Xc.T @ Xc + lam * np.eye(X.shape[1]), Xc.T @ yc)

# %% wrong: w4
def ridge(X, y, lam):
    b_ols = np.linalg.pinv(X) @ y
    return b_ols / (1 + lam)

# %% right: r1
def ridge(X, y, lam):
    P = np.eye(X.shape[1]) / lam
    b = np.zeros(X.shape[1])
    for row, obs in zip(X, y):
        gain = P @ row / (1 + row @ P @ row)
        b = b + gain * (obs - row @ b)
        P = P - np.outer(gain, row @ P)
    return b
