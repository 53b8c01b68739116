# %% wrong: w1
def design_matrix(x):
    data = np.matrix(x)
    rows = data.shape[0]
    return np.hstack((np.matrix(np.ones((rows, 1))), data))


# %% wrong: w2
def design_matrix(x):
    x = np.array(x).reshape(-1, 1)
    one = np.ones((x.shape[0], 1))
    Xbar = np.hstack([one, x])
    return Xbar


# %% wrong: w3
def design_matrix(x):
    n_samples, n_features = x.shape
    phi = np.ones((n_samples, n_features + 1))
    phi[:, 1:] = x
    return phi


# %% right: r1
def design_matrix(x):
    """Prepend x0 = 1 to every instance."""
    m = len(x)
    return np.c_[np.ones((m, 1)), x]
