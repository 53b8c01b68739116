# %% wrong: w1
def gram_inverse(X):
    S = X.T.dot(X)
    if np.isclose(np.linalg.det(S), 0.0):
        S = S + np.identity(len(S)) * 0.001
    return np.linalg.inv(S)


# %% wrong: w2
def gram_inverse(X):
    xMat = np.asmatrix(X)
    xTx = xMat.T * xMat
    if abs(np.linalg.det(xTx)) < 1e-8:
        print("The matrix is not invertible")
        return
    return xTx.I


# %% wrong: w3
def gram_inverse(X):
    XtX = X.T @ X
    return np.linalg.inv(XtX + 1e-8 * np.eye(XtX.shape[0]))


# %% right: r1
import numpy.linalg as la

def gram_inverse(X):
    p = X.shape[1]
    XpX = X.T @ X
    return la.solve(XpX, np.identity(p))
