# %% wrong: w1
def standard_errors(X, y):
    N = len(X)
    p = X.shape[1] + 1
    D = np.ones((N, p))
    D[:, 1:] = X
    beta_hat = np.linalg.pinv(D.T @ D) @ D.T @ y
    residuals = y - D @ beta_hat
    sigma_sq = residuals.T @ residuals / (N - p)
    return np.diag(np.linalg.pinv(D.T @ D) * sigma_sq) ** 0.5


# %% wrong: w2
def standard_errors(X, y):
    Y = y.reshape(-1, 1)
    bread = np.linalg.inv(X.T @ X)
    eps = Y - X @ bread @ X.T @ Y
    cov = np.var(eps) * bread
    return np.sqrt(np.diag(cov)).reshape(-1, 1)


# %% wrong: w3
def standard_errors(X, y):
    n, k = X.shape
    XtX_inv = np.linalg.inv(X.T @ X)
    resid = y - X @ (XtX_inv @ X.T @ y)
    sigma2 = np.sum(resid ** 2) / (n - k - 1)
    return np.sqrt(np.diag(sigma2 * XtX_inv))


# %% right: r1
import numpy.linalg as npl

def standard_errors(X, y):
    B = npl.pinv(X).dot(y)
    df = X.shape[0] - npl.matrix_rank(X)
    MRSS = np.sum((y - X.dot(B)) ** 2) / df
    return np.sqrt(MRSS * np.diag(npl.pinv(X.T.dot(X))))
