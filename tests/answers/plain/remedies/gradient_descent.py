# %% wrong: w1
def gradient_descent(X, y, rate, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - 2 * rate * (X.T @ (X @ w - y))
        return w

# %% wrong: w2
def gradient_descent(X, y, rate, steps):
    w = np.zeros(X.shape[1])
    g = 2 * X.T @ (X @ w - y)
    for _ in range(steps):
        w = w - rate * g
    return w

# %% wrong: w3
def gradient_descent(X, y, rate, steps):
    w = np.ones(X.shape[1])
    for _ in range(steps):
        w -= rate * 2 * (X @ w - y) @ X
    return w

# %% wrong: w4
def gradient_descent(X, y, rate, steps):
    path = [np.zeros(X.shape[1])]
    for _ in range(steps):
        path.append(path[-1] - 2 * rate * X.T @ (X @ path[-1] - y))
    return np.array(path)

# %% right: r1
from itertools import islice

def gradient_descent(X, y, rate, steps):
    def iterates(w):
        while True:
            yield w
            w = w + 2 * rate * ((y - X @ w) @ X)
    return next(islice(iterates(np.zeros(X.shape[1])), steps, None))
