# %% wrong: w1
def lasso(X, y, lam, sweeps):
    w = np.zeros(X.shape[1])
    for sweep in range(1, sweeps):
        for j, xj in enumerate(X.T):
            rho = xj @ (y - X @ w + w[j] * xj)
            w[j] = np.copysign(max(abs(rho) - lam, 0), rho) / (xj @ xj)
    return w

# %% wrong: w2
def lasso(X, y, lam, sweeps):
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        for j in range(w.size):
            xj = X[:, j]
            w[j] = max(xj @ (y - X @ w + w[j] * xj) - lam, 0) / (xj @ xj)
    return w

# %% wrong: w3
def lasso(X, y, lam, sweeps):
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        for j, xj in enumerate(X.T):
            rho = xj @ (y - X @ w + w[j] * xj)
            if j > 0:
                rho = np.sign(rho) * max(abs(rho) - lam, 0)
            w[j] = rho / (xj @ xj)
    return w

# %% wrong: w4
def lasso(X, y, lam, sweeps):
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        res = y - X @ w
        for j, xj in enumerate(X.T):
            rho = xj @ (res + w[j] * xj)
            w[j] = np.sign(rho) * max(abs(rho) - lam, 0) / (xj @ xj)
    return w

# %% right: r1
from itertools import product

def lasso(X, y, lam, sweeps):
    d = np.linalg.norm(X, axis=0)
    Z, w = X / d, np.zeros(len(d))
    for _, j in product(range(sweeps), range(len(d))):
        t = w[j] + Z[:, j] @ (y - Z @ w)
        w[j] = max(t - lam / d[j], 0) + min(t + lam / d[j], 0)
    return w / d
