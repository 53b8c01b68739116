# %% wrong: w1
def ridge(X, y, lam):
    n, d = X.shape
    cov = X.T @ X / n
    return np.linalg.solve(cov + lam * np.eye(d), X.T @ y / n)


# %% wrong: w2
def ridge(X, y, lam):
    t = np.expand_dims(y, axis=1)
    I = np.eye(X.shape[1])
    w = np.dot(np.linalg.inv(lam * I + np.dot(X.T, X)), np.dot(X.T, t))
    return w


# %% wrong: w3
def ridge(X, y, lam):
    G = X.T @ X
    G[np.diag_indices_from(G)] += lam
    weights = np.linalg.inv(G) @ (X.T @ y)
    rmse = np.sqrt(np.mean((X @ weights - y) ** 2))
    return weights, rmse


# %% right: r1
def ridge(X, y, lam):
    Phi = np.matrix(X)
    w = (Phi.T * Phi + lam * np.identity(Phi.shape[1])).I * Phi.T * np.matrix(y).T
    return np.asarray(w).reshape(-1)
