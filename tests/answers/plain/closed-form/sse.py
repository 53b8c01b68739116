# %% wrong: w1
def sse(X, y, b):
    total = 0.0
    for row, obs in zip(X, y):
        total += (obs - b[0] - b[1] * row[1]) ** 2
    return total

# %% wrong: w2
def sse(X, y, b):
    y_hat = X @ b
    return (y - y_hat) ** 2

# %% wrong: w3
def sse(X, y, b):
    res = X @ b - y
    return 0.5 * res @ res

# %% wrong: w4
def sse(X, y, b):
    return len(y) * np.var(y - X @ b)

# %% right: r1
from functools import reduce

def sse(X, y, b):
    return reduce(lambda acc, p: acc + (p[1] - p[0] @ b) ** 2, zip(X, y), 0.0)
