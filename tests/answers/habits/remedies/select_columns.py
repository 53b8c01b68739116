# %% wrong: w1
def select_columns(X, tol=1e-05):
    R = np.linalg.qr(X, mode='r')
    keep = np.flatnonzero(np.abs(np.diagonal(R)) > tol)
    return keep


# %% wrong: w2
import pandas as pd

def select_columns(X, threshold=0.95):
    df = pd.DataFrame(X)
    corr = df.corr().abs()
    upper = corr.where(np.triu(np.ones(corr.shape), k=1).astype(bool))
    to_drop = [c for c in upper.columns if (upper[c] > threshold).any()]
    return list(df.drop(columns=to_drop).columns)


# %% wrong: w3
def select_columns(X):
    A = np.array(X, dtype=float)
    rows, cols = A.shape
    pivots = []
    for c in range(cols):
        r = len(pivots)
        found = [i for i in range(r, rows) if A[i, c] != 0]
        if not found:
            continue
        A[[r, found[0]]] = A[[found[0], r]]
        A[r] = A[r] / A[r, c]
        for i in range(rows):
            if i != r:
                A[i] = A[i] - A[i, c] * A[r]
        pivots.append(c)
    return A, pivots


# %% right: r1
def select_columns(X):
    full = np.linalg.matrix_rank(X)
    keep = list(range(X.shape[1]))
    for j in reversed(range(X.shape[1])):
        rest = [c for c in keep if c != j]
        if rest and np.linalg.matrix_rank(X[:, rest]) == full:
            print("dropping column", j)
            keep = rest
    return np.array(keep)
