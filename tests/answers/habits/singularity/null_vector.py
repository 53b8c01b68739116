# %% wrong: w1
from scipy.linalg import null_space

def null_vector(X):
    ns = null_space(X)
    return ns / np.linalg.norm(ns, axis=0)


# %% wrong: w2
def null_vector(X, atol=1e-13):
    u, sing, vh = np.linalg.svd(X)
    r = int(np.sum(sing >= atol))
    return vh[r:].conj().T


# %% wrong: w3
def null_vector(X, eps=1e-15):
    u, s, vh = np.linalg.svd(X)
    mask = s <= eps
    kernel = np.compress(mask, vh, axis=0)
    return np.transpose(kernel)


# %% right: r1
def null_vector(X):
    rank = np.linalg.matrix_rank(X)
    basis = np.linalg.svd(X)[2][rank:].T
    return basis[:, 0] / np.linalg.norm(basis[:, 0])
