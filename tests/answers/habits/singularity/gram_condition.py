# %% wrong: w1
def gram_condition(X):
    kappa = np.linalg.cond(X.T.dot(X))
    print('Condition number: {:.3e}'.format(kappa))


# %% wrong: w2
def gram_condition(X):
    S = np.linalg.svd(np.matmul(X.T, X), compute_uv=False)
    return float(S.max() / (S.min() + 1e-12))


# %% wrong: w3
def gram_condition(X):
    _, s, _ = np.linalg.svd(X, full_matrices=False)
    return (s[0] / s[-1]) ** 2


# %% right: r1
def gram_condition(X):
    if np.linalg.matrix_rank(X) < X.shape[1]:
        print("singular")
        return np.inf
    return np.linalg.cond(X) ** 2
