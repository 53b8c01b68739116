# %% wrong: w1
def min_norm(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    s = np.maximum(s, 1e-10 * s[0])
    return Vt.T @ (U.T @ y / s)

# %% wrong: w2
def min_norm(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    r = int((s > 1e-10 * s[0]).sum())
    return (Vt[:r].T / s[:r]) @ U[:, :r].T

# %% wrong: w3
def min_norm(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    mask = s > 1e-10 * s[0]
    s[mask] = 1 / s[mask]
    return Vt.T @ (s * (U.T @ y))

# %% wrong: w4
def min_norm(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    s[s < 1e-10 * s[0]] = 0
    return Vt.T @ np.diag(s) @ U.T @ y

# %% right: r1
def min_norm(X, y):
    V, s, Ut = np.linalg.svd(X.T, full_matrices=False)
    return V @ np.divide(Ut @ y, s, out=np.zeros_like(s), where=s / s.max() >= 1e-10)
