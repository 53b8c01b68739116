# %% wrong: w1
def safe_fit(X, y):
    L = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(L.T, np.linalg.solve(L, X.T @ y))

# %% wrong: w2
def safe_fit(X, y):
    G = X.T @ X
    if np.linalg.eigvalsh(G)[0] < 1e-10:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.solve(G, X.T @ y)

# %% wrong: w3
def safe_fit(X, y):
    m, n = X.shape
    if m < n:
        raise np.linalg.LinAlgError("too few observations")
    return np.linalg.pinv(X) @ y

# %% wrong: w4
def safe_fit(X, y):
    try:
        if np.linalg.matrix_rank(X) < X.shape[1]:
            raise np.linalg.LinAlgError("singular")
        return np.linalg.solve(X.T @ X, X.T @ y)
    except np.linalg.LinAlgError as err:
        print("Cannot fit:", err)

# %% right: r1
def safe_fit(X, y):
    P = np.linalg.pinv(X, 1e-10)
    if np.linalg.norm(P @ X - np.eye(X.shape[1])) > 0.5:
        raise np.linalg.LinAlgError("X has no left inverse")
    return P @ y
