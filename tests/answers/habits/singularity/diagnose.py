# %% wrong: w1
def diagnose(X, threshold=30):
    N, K = X.shape
    if K > N:
        return "underdetermined"
    if np.linalg.matrix_rank(X) < K:
        return "collinear"
    ev = np.linalg.eigvalsh(X.T @ X)
    if np.sqrt(ev[-1] / ev[0]) > threshold:
        return "ill-conditioned"
    return "ok"


# %% wrong: w2
def diagnose(X):
    if X.shape[0] < X.shape[1]:
        return "underdetermined"
    XtX = np.transpose(X) @ X
    try:
        np.linalg.inv(XtX)
    except np.linalg.LinAlgError:
        return "collinear"
    if np.linalg.cond(XtX) > 1e6:
        return "ill-conditioned"
    return "ok"


# %% wrong: w3
def diagnose(X):
    m, n = X.shape
    report = {'rank': np.linalg.matrix_rank(X), 'cond': np.linalg.cond(X.T @ X), 'status': 'ok'}
    if m < n:
        report['status'] = 'underdetermined'
    elif report['rank'] < n:
        report['status'] = 'collinear'
    elif report['cond'] > 1e6:
        report['status'] = 'ill-conditioned'
    return report


# %% right: r1
def has_full_rank(A):
    return np.linalg.matrix_rank(A) == A.shape[1]

def diagnose(X):
    A = np.asmatrix(X)
    if A.shape[1] > A.shape[0]:
        status = "underdetermined"
    elif not has_full_rank(A):
        status = "collinear"
    elif np.linalg.cond(A.T * A) > 1000000:
        status = "ill-conditioned"
    else:
        status = "ok"
    return status
