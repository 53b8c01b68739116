# %% wrong: w1
def pcr(X, y, k):
    xbar, ybar = X.mean(0), y.mean()
    U, s, Vt = np.linalg.svd(X - xbar, full_matrices=False)
    beta = ((y - ybar) @ U[:, :k] / s[:k]) @ Vt[:k]
    return np.r_[ybar + xbar @ beta, beta]

# %% wrong: w2
def pcr(X, y, k):
    xbar = X.mean(0)
    beta = np.linalg.pinv(X - xbar, 1e-10) @ (y - y.mean())
    return np.r_[y.mean() - xbar @ beta, beta]

# %% wrong: w3
def pcr(X, y, k):
    xbar = X.mean(0)
    _, _, V = np.linalg.svd(X - xbar)
    W = V[:, :k]
    beta = W @ np.linalg.lstsq((X - xbar) @ W, y - y.mean(), rcond=None)[0]
    return np.r_[y.mean() - xbar @ beta, beta]

# %% wrong: w4
def pcr(X, y, k):
    Xc = X - X.mean()
    W = np.linalg.svd(Xc)[2][:k].T
    beta = W @ np.linalg.lstsq(Xc @ W, y - y.mean(), rcond=None)[0]
    return np.r_[np.mean(y - X @ beta), beta]

# %% right: r1
def pcr(X, y, k):
    m = len(y)
    H = np.eye(m) - 1 / m
    V, s, Ut = np.linalg.svd((H @ X).T, full_matrices=False)
    beta = np.einsum("ak,k,km,m->a", V[:, :k], 1 / s[:k], Ut[:k], H @ y)
    return np.hstack([(y - X @ beta).mean(), beta])
