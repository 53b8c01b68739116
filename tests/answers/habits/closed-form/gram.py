# %% wrong: w1
def gram(X):
    n_samples = X.shape[0]
    K = np.zeros((n_samples, n_samples))
    for i, xi in enumerate(X):
        for j, xj in enumerate(X):
            K[i, j] = np.dot(xi, xj)
    return K


# %% wrong: w2
def gram(X):
    xMat = np.array(X)
    xTx = xMat.T * xMat
    return xTx


# %% wrong: w3
def gram(X):
    """Gram matrix of the data."""
    return np.dot(X, X.transpose())


# %% right: r1
def gram(X):
    xMat = np.matrix(X)
    xTx = xMat.T * xMat
    return xTx.getA()
