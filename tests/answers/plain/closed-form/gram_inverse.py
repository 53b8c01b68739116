# %% wrong: w1
def gram_inverse(X):
    result = np.linalg.inv(X.T.dot(X))
    return result.round(6)

# %% wrong: w2
def gram_inverse(X):
    G = X.T @ X
    return np.linalg.solve(G, np.ones_like(G))

# %% wrong: w3
def gram_inverse(X):
    return np.linalg.pinv(X.T @ X, rcond=1e-8)

# %% wrong: w4
def gram_inverse(X):
    Xi = np.linalg.inv(X)
    return Xi @ Xi.T

# %% right: r1
def gram_inverse(X):
    return np.linalg.matrix_power(np.tensordot(X, X, axes=(0, 0)), -1)
