# %% wrong: w1
def gram_rank(X):
    cols = {tuple(c) for c in X.T if c.any()}
    return min(len(cols), len(X))

# %% wrong: w2
def gram_rank(X):
    vals = np.linalg.eigvals(X.T @ X)
    return len([v for v in vals if not np.isclose(v, 0)])

# %% wrong: w3
def gram_rank(X):
    return np.linalg.matrix_rank(X) == X.shape[1]

# %% wrong: w4
def gram_rank(X):
    return np.linalg.matrix_rank(X - X.mean(axis=0))

# %% right: r1
def gram_rank(X):
    return np.linalg.lstsq(X, np.zeros(len(X)), rcond=1e-10)[2]
