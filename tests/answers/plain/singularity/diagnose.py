# %% wrong: w1
def diagnose(X):
    if X.shape[0] < X.shape[1]:
        return "underdetermined"
    try:
        np.linalg.inv(X.T @ X)
    except np.linalg.LinAlgError:
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X.T @ X) > 1e6 else "ok"

# %% wrong: w2
def diagnose(X):
    m, n = X.shape
    if m < n:
        return "underdetermined"
    if np.linalg.matrix_rank(X) < m:
        return "collinear"
    if np.linalg.cond(X.T @ X) > 1e6:
        return "ill-conditioned"
    return "ok"

# %% wrong: w3
def diagnose(X):
    m, n = X.shape
    if m < n:
        return "underdetermined"
    if np.linalg.matrix_rank(X) < n:
        return "collinear"
    Z = X / np.linalg.norm(X, axis=0)
    return "ill-conditioned" if np.linalg.cond(Z.T @ Z) > 1e6 else "ok"

# %% wrong: w4
def diagnose(X):
    m, n = X.shape
    G = X.T @ X
    if m < n:
        return "underdetermined"
    if np.linalg.matrix_rank(G, tol=1e-10) < n:
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(G) > 1e6 else "ok"

# %% right: r1
from bisect import bisect

def diagnose(X):
    if len(X) < len(X.T):
        return "underdetermined"
    s = np.linalg.svd(X, compute_uv=False)
    return ["collinear", "ill-conditioned", "ok"][bisect([1e-10, 1e-3], s[-1] / s[0])]
