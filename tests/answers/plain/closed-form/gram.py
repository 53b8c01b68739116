# %% wrong: w1
def gram(X):
    G = np.zeros((X.shape[1],) * 2, dtype=np.float32)
    for obs in X:
        G += np.outer(obs, obs)
    return G

# %% wrong: w2
def gram(X):
    Z = X - X.mean(axis=0)
    return Z.T @ Z

# %% wrong: w3
def gram(X):
    XtX = X.T @ X
    print(XtX)

# %% wrong: w4
def gram(X):
    m, n = X.shape
    Xt = X.reshape(n, m)
    return Xt @ X

# %% right: r1
def gram(X):
    R = np.linalg.qr(X, mode="r")
    return R.T @ R
