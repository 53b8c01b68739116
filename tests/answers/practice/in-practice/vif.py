# %% right: base
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: inv
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.inv(A.T@A)@A.T@t
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: solve
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.solve(A.T@A,A.T@t)
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: pinv
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.pinv(A)@t
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: ess
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = np.sum((A@b-t.mean())**2)/np.sum((t-t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: ess_inv
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.inv(A.T@A)@A.T@t
        r2 = np.sum((A@b-t.mean())**2)/np.sum((t-t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: ess_pinv
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.pinv(A)@t
        r2 = np.sum((A@b-t.mean())**2)/np.sum((t-t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: corr
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = np.corrcoef(t,A@b)[0,1]**2 if np.ptp(A@b) else 0
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: short
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1-(t@t-b@A.T@t)/(t@t-m*t.mean()**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: centre
def vif(X):
    m, n = X.shape
    out = []
    X = X - X.mean(0)
    for j in range(n):
        t = X[:, j]
        A = np.delete(X,j,1)
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: resid
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1-np.linalg.lstsq(A,t,rcond=None)[1][0]/(m*t.var())
        out.append(1 / (1 - r2))
    return np.array(out)
# %% right: z
def vif(X):
    Z=(X-X.mean(0))/X.std(0)
    return np.diag(np.linalg.inv(Z.T@Z/len(X)))
# %% right: cov
def vif(X):
    C=np.cov(X,rowvar=False)
    return np.diag(C)*np.diag(np.linalg.inv(C))
# %% right: pcorr
def vif(X):
    return np.linalg.pinv(np.corrcoef(X.T)).diagonal()
# %% right: eig
def vif(X):
    w,V=np.linalg.eig(np.corrcoef(X.T))
    return np.diag(V@np.diag(1/w)@np.linalg.inv(V))
# %% right: qr
def vif(X):
    C=X-X.mean(0)
    R=np.linalg.qr(C)[1]
    return (np.linalg.inv(R)**2).sum(1)*(C**2).sum(0)
# %% right: guard
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1/(1-r2) if r2<1 else np.inf)
    return np.array(out)
# %% right: pinv_gram
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.pinv(A.T@A)@A.T@t
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: e12
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2 + 1e-12))
    return np.array(out)
# %% wrong: e10
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / max(1 - r2, 1e-8))
    return np.array(out)
# %% wrong: close
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(np.inf if np.isclose(r2,1) else 1/(1-r2))
    return np.array(out)
# %% wrong: sst
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2+1e-15)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: self
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), X])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: before
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), X[:,:j]])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: rounds
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.round(out,6)
# %% wrong: ridge
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.solve(A.T@A+1e-10*np.eye(n),A.T@t)
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: sort
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.sort(out)
# %% wrong: skip
def vif(X):
    m, n = X.shape
    out = []
    for j in range(1,n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - t.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: gm
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / np.sum((t - X.mean())**2)
        out.append(1 / (1 - r2))
    return np.array(out)
# %% wrong: ddof
def vif(X):
    m, n = X.shape
    out = []
    for j in range(n):
        t = X[:, j]
        A = np.column_stack([np.ones(m), np.delete(X, j, 1)])
        b = np.linalg.lstsq(A, t, rcond=None)[0]
        r2 = 1 - np.sum((t - A @ b)**2) / (m*t.var(ddof=1))
        out.append(1 / (1 - r2))
    return np.array(out)
