# %% wrong: w1
def pcr(X, y, k):
    U, S, Vt = np.linalg.svd(X - X.mean(0), full_matrices=False)
    coef = Vt[:k].T @ np.diag(1 / S[:k]) @ U[:, :k].T @ y
    return np.insert(coef, 0, np.mean(y))


# %% wrong: w2
def pcr(X, y, k):
    X_meaned = X - np.mean(X, axis=0)
    eigen_values, eigen_vectors = np.linalg.eigh(np.atleast_2d(np.cov(X_meaned, rowvar=False)))
    sorted_index = np.argsort(eigen_values)[::-1]
    X_reduced = X_meaned.dot(eigen_vectors[:, sorted_index[:k]])
    A = np.c_[np.ones(len(X)), X_reduced]
    return np.linalg.lstsq(A, y, rcond=None)[0]


# %% wrong: w3
import pandas as pd

def pcr(X, y, k):
    df = pd.DataFrame(X)
    df_std = ((df - df.mean()) / df.std()).fillna(0)
    vals, vecs = np.linalg.eigh(df_std.cov())
    pcs = pd.DataFrame(df_std.values @ vecs[:, ::-1][:, :k])
    pcs.insert(0, 'const', 1.0)
    params = np.linalg.pinv(pcs.values) @ y
    return pcs.values @ params


# %% right: r1
def pca(data, n_components):
    centre = data.mean(axis=0)
    Vt = np.linalg.svd(data - centre, full_matrices=False)[2]
    return centre, Vt[:n_components].T

def pcr(X, y, k):
    centre, W = pca(X, k)
    Z = (X - centre) @ W
    b = W @ np.linalg.lstsq(Z, y - y.mean(), rcond=None)[0]
    return np.r_[y.mean() - centre @ b, b]
