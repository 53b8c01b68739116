# %% wrong: w1
def standard_errors(X, y):
    m, n = X.shape
    C = np.linalg.inv(X.T @ X)
    SSE = np.linalg.norm(y - X @ C @ X.T @ y)
    return np.sqrt(SSE / (m - n) * C.diagonal())

# %% wrong: w2
def standard_errors(X, y):
    m, n = X.shape
    Q, R = np.linalg.qr(X)
    r = y - Q @ (Q.T @ y)
    return np.sqrt(r @ r / (m - n)) * np.linalg.norm(np.linalg.inv(R), axis=0)

# %% wrong: w3
def standard_errors(X, y):
    b, ss, *_ = np.linalg.lstsq(X, y, rcond=None)
    return np.sqrt(ss[0] / (len(y) - 1) * np.diag(np.linalg.inv(X.T @ X)))

# %% wrong: w4
def standard_errors(X, y):
    m, n = X.shape
    C = np.linalg.inv(X.T @ X + 1e-9 * np.eye(n))
    r = y - X @ (C @ X.T @ y)
    return np.sqrt(np.diag(C) * r.dot(r) / (m - n))

# %% right: r1
def _leftover(A, t):
    if A.shape[1]:
        t = t - A @ np.linalg.lstsq(A, t, rcond=None)[0]
    return np.linalg.norm(t)

def standard_errors(X, y):
    m, n = X.shape
    s = _leftover(X, y) / (m - n) ** 0.5
    return [s / _leftover(np.delete(X, c, axis=1), X[:, c]) for c in range(n)]
