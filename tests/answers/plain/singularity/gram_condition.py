# %% wrong: w1
def gram_condition(X):
    ev = np.linalg.eigvalsh(X.T @ X)
    return ev.max() / max(ev.min(), 1e-12)

# %% wrong: w2
def gram_condition(X):
    vals, _ = np.linalg.eig(X.T @ X)
    return abs(vals[0]) / abs(vals[-1])

# %% wrong: w3
def gram_condition(X):
    G = X.T @ X
    return np.linalg.norm(G, 2) * np.linalg.norm(np.linalg.inv(G), 2)

# %% wrong: w4
def gram_condition(X):
    kappa = np.linalg.cond(X)
    return kappa * kappa

# %% right: r1
import math

def gram_condition(X):
    G = X.T @ X
    ev = sorted(np.linalg.eigvalsh(G / G.trace()))
    return ev[-1] / ev[0] if ev[0] > 1e-13 else math.inf
