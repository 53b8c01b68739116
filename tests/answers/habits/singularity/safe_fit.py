# %% wrong: w1
def safe_fit(X, y):
    if np.linalg.matrix_rank(X) == X.shape[1]:
        w = np.dot(np.linalg.inv(np.dot(X.T, X)), np.dot(X.T, y))
        return w
    else:
        print("X^T X is not invertible")
        return None


# %% wrong: w2
from numpy.linalg import inv, matrix_rank

def safe_fit(X, y):
    N, K = X.shape
    Y = y.reshape(N, 1)
    if matrix_rank(X) < K:
        raise Exception('Perfect multicollinearity')
    return inv(X.T @ X) @ (X.T @ Y)


# %% wrong: w3
def safe_fit(X, y):
    n_features = X.shape[1]
    if np.linalg.matrix_rank(X) != n_features:
        raise ValueError("Design matrix is rank deficient")
    return np.linalg.inv(X.T.dot(X)).dot(X.T).dot(y)


# %% right: r1
def safe_fit(X, y):
    p = X.shape[1]
    r = np.linalg.matrix_rank(X)
    if r < p:
        raise np.linalg.LinAlgError(f"rank {r} < {p}")
    q, upper = np.linalg.qr(X)
    return np.linalg.inv(upper).dot(q.T).dot(y)
