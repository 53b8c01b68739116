# %% wrong: w1
def lasso(X, y, lam, sweeps):
    w = np.zeros(X.shape[1])
    for epoch in range(sweeps):
        for k, col in enumerate(X.T):
            rho = col @ (y - X @ w + col * w[k])
            if k == 0:
                w[k] = rho / (col @ col)
            else:
                w[k] = np.sign(rho) * max(abs(rho) - lam, 0) / (col @ col)
    return w


# %% wrong: w2
def S(value, gamma):
    return np.sign(value) * max(abs(value) - gamma, 0)

def lasso(X, y, lam, sweeps):
    d = X.shape[1]
    w = np.zeros(d)
    for _ in range(sweeps):
        for k in range(d):
            w[k] = 0
            num = np.dot(y - np.dot(X, w), X[:, k])
            den = np.dot(X[:, k], X[:, k])
            w[k] = S(num / den, lam)
    return w


# %% wrong: w3
def lasso(X, y, lam, sweeps, tol=1e-4):
    coef = np.zeros(X.shape[1])
    norms = np.sum(X * X, axis=0)
    for _ in range(sweeps):
        coef_old = coef.copy()
        for j in range(coef.size):
            rho = X[:, j] @ (y - X @ coef) + norms[j] * coef[j]
            coef[j] = np.sign(rho) * max(abs(rho) - lam, 0.0) / norms[j]
        if np.max(np.abs(coef - coef_old)) < tol:
            break
    return coef


# %% right: r1
def lasso(X, y, lam, sweeps):
    beta = np.zeros(X.shape[1])
    resid = y.copy()
    for _ in range(sweeps):
        for j in range(X.shape[1]):
            xj = X[:, j]
            resid += xj * beta[j]
            rho = xj.dot(resid)
            beta[j] = np.sign(rho) * np.fmax(abs(rho) - lam, 0) / xj.dot(xj)
            resid -= xj * beta[j]
    return beta
