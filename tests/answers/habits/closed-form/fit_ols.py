# %% wrong: w1
def fit_ols(X, y):
    t = y[:, np.newaxis]
    w = np.dot(np.linalg.inv(np.dot(X.T, X)), np.dot(X.T, t))
    mse = np.mean((t - np.dot(X, w)) ** 2)
    return mse, w


# %% wrong: w2
def fit_ols(X, y):
    beta_hat = np.linalg.inv(X.T @ X) @ X.T @ y
    y_hat = X @ beta_hat
    print("coefficients:", beta_hat)
    return y_hat


# %% wrong: w3
def fit_ols(X, y):
    x = X[:, -1]
    n = np.size(x)
    mean_x, mean_y = np.mean(x), np.mean(y)
    SS_xy = np.sum((x - mean_x) * (y - mean_y))
    SS_xx = np.sum((x - mean_x) ** 2)
    b_1 = SS_xy / SS_xx
    b_0 = mean_y - b_1 * mean_x
    return (b_0, b_1)


# %% right: r1
def fit_ols(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T.dot(y))
