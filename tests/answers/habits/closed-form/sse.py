# %% wrong: w1
def sse(X, y, b):
    residual = np.matmul(X, b) - y
    return np.linalg.norm(residual, ord=2)


# %% wrong: w2
def sse(X, y, b):
    y_pred = np.dot(X, b)
    return ((y - y_pred) ** 2).mean()


# %% wrong: w3
def sse(X, y, b):
    y = y.reshape(len(y), 1)
    errors = y - X @ b
    return np.sum(errors ** 2)


# %% right: r1
def sse(X, y, b):
    e = y.reshape(-1, 1) - X @ np.reshape(b, (-1, 1))
    return (e.T @ e).item()
