# %% wrong: w1
def moment_vector(X, y):
    N = len(y)
    return X.T.dot(y) / N


# %% wrong: w2
def moment_vector(X, y):
    Xt = np.transpose(X)
    return Xt * y


# %% wrong: w3
def moment_vector(X, y):
    xMat = np.asmatrix(X)
    yMat = np.asmatrix(y).T
    xTy = xMat.T * yMat
    return xTy


# %% right: r1
def moment_vector(X, y):
    XT = X.transpose()
    XTy = np.matmul(XT, y)
    return XTy
