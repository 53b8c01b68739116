# %% wrong: w1
def min_norm(X, y):
    r = np.linalg.matrix_rank(X)
    u, sigma, vt = np.linalg.svd(X)
    x = np.zeros(X.shape[1])
    for i in range(r):
        x += (u[:, i] @ y) / sigma[i] * vt[i]
    return x


# %% wrong: w2
def min_norm(X, y):
    XXt = np.dot(X, X.T)
    w = np.dot(X.T, np.dot(np.linalg.inv(XXt), y))
    return w


# %% wrong: w3
def min_norm(X, y):
    U, s, V = np.linalg.svd(X)
    Sigma = np.zeros(X.T.shape)
    for i in range(len(s)):
        if s[i] > 1e-10 * max(s):
            Sigma[i, i] = 1 / s[i]
    return V.dot(Sigma).dot(U.T).dot(y)


# %% right: r1
def min_norm(X, y):
    u, s, vh = np.linalg.svd(X, full_matrices=False)
    s_plus = np.where(s > s.max() * 1e-10, 1 / s, 0)
    return (vh.T * s_plus) @ (u.T @ y)
