# %% wrong: w1
def gradient_descent(X, y, rate, steps):
    m = len(y)
    theta = np.zeros(X.shape[1])
    J_history = np.zeros(steps)
    for i in range(steps):
        theta = theta - (rate / m) * X.T.dot(X.dot(theta) - y)
        J_history[i] = np.sum((X.dot(theta) - y) ** 2) / (2 * m)
    return theta, J_history


# %% wrong: w2
def gradient_descent(X, y, rate, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        errors = y - np.dot(X, w)
        w += rate * np.dot(X.T, errors)
    return w


# %% wrong: w3
def gradient_descent(X, y, rate, steps):
    m, n = X.shape
    y = y.reshape(m, 1)
    theta = np.zeros((n, 1))
    for iteration in range(steps):
        gradients = 2 / m * X.T @ (X @ theta - y)
        theta = theta - rate * gradients
    return theta


# %% right: r1
def gradient_descent(X, y, rate, steps):
    weights = np.zeros(len(X[0]))
    count = 0
    while count < steps:
        errors = np.dot(X, weights) - y
        for i in range(len(weights)):
            derivative = 2 * np.dot(errors, X[:, i])
            weights[i] -= rate * derivative
        count += 1
    return weights
