# %% wrong: w1
def design_matrix(x):
    F = np.atleast_2d(x)
    if F.shape[0] < F.shape[1]:
        F = F.T
    return np.concatenate([np.ones((len(F), 1)), F], axis=1)

# %% wrong: w2
def design_matrix(x):
    k = 1 if x.ndim == 1 else x.shape[1]
    out = np.zeros((len(x), k + 1))
    out[:, 1:] = x.reshape(-1, k)
    return out

# %% wrong: w3
def design_matrix(x):
    feats = x[:, None] if x.ndim == 1 else x
    return np.append(feats, np.ones((len(x), 1)), axis=1)

# %% wrong: w4
def design_matrix(x):
    return np.column_stack([np.ones_like(x), x])

# %% right: r1
def design_matrix(x):
    return np.roll(np.c_[x, np.ones(len(x))], 1, axis=1)
