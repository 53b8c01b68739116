# %% wrong: w1
def gram_rank(X):
    eigenvalues, _ = np.linalg.eig(np.dot(X.T, X))
    return np.count_nonzero(eigenvalues)


# %% wrong: w2
def gram_rank(X):
    r = np.linalg.matrix_rank(X)
    full_rank = r == X.shape[1]
    return r, full_rank


# %% wrong: w3
def gram_rank(X):
    XtX = np.matmul(X.T, X)
    return np.linalg.matrix_rank(XtX) == XtX.shape[0]


# %% right: r1
def gram_rank(X):
    sv = np.linalg.svd(X, compute_uv=False)
    tol = sv.max() * max(X.shape) * np.finfo(float).eps
    return (sv > tol).sum()
