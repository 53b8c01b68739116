# %% right: base
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: inv
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.inv(A.T@A+lam*np.eye(n))@A.T@t
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: pinv
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.pinv(A.T@A+lam*np.identity(n))@A.T@t
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: aug
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.lstsq(np.r_[A,lam**.5*np.eye(n)],np.r_[t,np.zeros(n)],rcond=None)[0]
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: le
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s <= best:
            best, arg = s, k
    return arg
# %% right: rmse
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        s=np.sqrt(s/m)
        if s < best:
            best, arg = s, k
    return arg
# %% right: zero
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X*keep[:,None], y*keep
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: dual
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = A.T@np.linalg.solve(A@A.T+lam*np.eye(m-1),t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% right: index
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, list(lams).index(lam)
    return arg
# %% right: none
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = None, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if best is None or s < best:
            best, arg = s, k
    return arg
# %% right: qr
def choose_lambda(X, y, lams):
    e=[]
    for l in lams:
        Q=np.linalg.qr(np.r_[X,l**.5*np.eye(X.shape[1])])[0][:len(X)]
        e.append((((y-Q@Q.T@y)/(1-(Q*Q).sum(1)))**2).sum())
    return e.index(min(e))
# %% wrong: noreset
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg, s = np.inf, 0, 0
    for k, lam in enumerate(lams):
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: big
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = 1e10, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: big12
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = 1e12, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: tol
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best - 1e-12:
            best, arg = s, k
    return arg
# %% wrong: skiplast
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m-1):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: skipfirst
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(1,m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: early
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
        else:
            break
    return arg
# %% wrong: mlam
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * m * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: half
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam / 2 * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: shrunk
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * (m-1)/m * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: cy
def choose_lambda(X, y, lams):
    m, n = X.shape
    y = y - y.mean()
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: free
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.diag([0]+[1]*(n-1)), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: allsse
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += np.sum((y - X @ b) ** 2)
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: nobest
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            arg = k
    return arg
# %% wrong: lastlam
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams[:-1]):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: rounds
def choose_lambda(X, y, lams):
    m, n = X.shape
    best, arg = np.inf, 0
    for k, lam in enumerate(lams):
        s = 0
        for i in range(m):
            keep = np.arange(m) != i
            A, t = X[keep], y[keep]
            b = np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ t)
            s += (y[i] - X[i] @ b) ** 2
        s=round(s,10)
        if s < best:
            best, arg = s, k
    return arg
# %% wrong: olshat
def choose_lambda(X, y, lams):
    H=X@np.linalg.pinv(X)
    return np.argmin([np.sum(((y-X@np.linalg.solve(X.T@X+l*np.eye(X.shape[1]),X.T@y))/(1-np.diag(H)))**2) for l in lams])
