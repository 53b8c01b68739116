# %% wrong: w1
def select_columns(X):
    chosen = []
    for j in range(X.shape[1] - 1):
        trial = chosen + [j]
        if np.linalg.matrix_rank(X[:, trial]) == len(trial):
            chosen = trial
    return chosen

# %% wrong: w2
def select_columns(X):
    order = np.argsort(-np.linalg.norm(X, axis=0))
    return sorted(order[:np.linalg.matrix_rank(X)])

# %% wrong: w3
def select_columns(X):
    chosen = []
    for j in range(X.shape[1]):
        S = X[:, chosen + [j]]
        if np.linalg.det(S.T @ S) > 1e-10:
            chosen += [j]
    return chosen

# %% wrong: w4
def select_columns(X):
    chosen = []
    for j in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, :j + 1]) <= j:
            break
        chosen.append(j)
    return chosen

# %% right: r1
def select_columns(X):
    W, picked = X.copy(), []
    for _ in range(np.linalg.matrix_rank(X)):
        j = int(np.argmax((W * W).sum(0)))
        c = W[:, j]
        W = W - np.outer(c, c @ W) / (c @ c)
        picked.append(j)
    return tuple(picked)
