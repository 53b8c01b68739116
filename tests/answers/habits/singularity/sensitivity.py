# %% wrong: w1
def normal_eq(A, t):
    return np.linalg.inv(A.T @ A) @ A.T @ t

def sensitivity(X, y, i, j, delta):
    Xp = X.copy()
    Xp[i, j] += delta
    return np.linalg.norm(normal_eq(Xp, y) - normal_eq(X, y))


# %% wrong: w2
import numpy.linalg as la

def sensitivity(X, y, i, j, delta):
    dX = np.zeros(X.shape)
    dX[i][j] = delta
    x = la.lstsq(X, y, rcond=None)[0]
    x_hat = la.lstsq(X + dX, y, rcond=None)[0]
    return la.norm(x_hat - x, np.inf) / la.norm(x, np.inf)


# %% wrong: w3
def sensitivity(X, y, i, j, delta):
    A = np.matrix(X)
    t = np.matrix(y).T
    before = (A.T * A).I * A.T * t
    A[i, j] += delta
    after = (A.T * A).I * A.T * t
    return np.abs((after - before) / before)


# %% right: r1
def relative_error(approx, exact):
    return np.linalg.norm(approx - exact, 2) / np.linalg.norm(exact, 2)

def sensitivity(X, y, i, j, delta):
    bump = np.zeros(X.shape)
    bump[i, j] = delta
    fits = [np.linalg.lstsq(M, y, rcond=None)[0] for M in (X + bump, X)]
    return relative_error(*fits)
