# %% wrong: w1
def null_vector(X):
    vals, vecs = np.linalg.eigh(X.T @ X)
    for lam, v in zip(vals[::-1], vecs.T[::-1]):
        if abs(lam) < 1e-8:
            return v

# %% wrong: w2
def null_vector(X):
    v = np.array([2.0, -1.0, 0.0])
    return v / np.sqrt(v @ v)

# %% wrong: w3
def null_vector(X):
    vals, vecs = np.linalg.eigh(X.T @ X)
    return vecs[vals.argmin()]

# %% wrong: w4
def null_vector(X):
    U, s, Vt = np.linalg.svd(X)
    return U[:, -1]

# %% right: r1
def null_vector(X):
    n = X.shape[1]
    *_, last = np.linalg.svd(np.vstack([X, np.zeros((n, n))]), full_matrices=False)[2]
    return (-last).tolist()
