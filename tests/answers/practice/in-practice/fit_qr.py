# %% right: base
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)
# %% right: inv
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.inv(R)@(Q.T@y)
# %% right: solveQ
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R,Q.T)@y
# %% right: back
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    c=Q.T@y
    b=np.zeros(len(c))
    for i in range(len(c)-1,-1,-1):
        b[i]=(c[i]-R[i,i+1:]@b[i+1:])/R[i,i]
    return b
# %% right: full
def fit_qr(X, y):
    n=X.shape[1]
    Q,R=np.linalg.qr(X,mode='complete')
    return np.linalg.solve(R[:n],(Q.T@y)[:n])
# %% right: aug
def fit_qr(X, y):
    n=X.shape[1]
    R=np.linalg.qr(np.c_[X,y],mode='r')
    return np.linalg.solve(R[:n,:n],R[:n,n])
# %% right: scaled
def fit_qr(X, y):
    d=np.linalg.norm(X,axis=0)
    Q,R=np.linalg.qr(X/d)
    return np.linalg.solve(R,Q.T@y)/d
# %% right: cgs2
def fit_qr(X, y):
    m,n=X.shape
    Q=np.zeros((m,n))
    for j in range(n):
        v=X[:,j].copy()
        for _ in range(2):
            v=v-Q@(Q.T@v)
        Q[:,j]=v/np.linalg.norm(v)
    return np.linalg.solve(np.triu(Q.T@X),Q.T@y)
# %% right: qtx
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(Q.T@X,Q.T@y)
# %% right: svd
def fit_qr(X, y):
    U,s,V=np.linalg.svd(X,full_matrices=False)
    return V.T@np.diag(1/s)@U.T@y
# %% right: hh
def fit_qr(X, y):
    m,n=X.shape
    Q=np.eye(m);R=X.copy()
    for k in range(min(n,m-1)):
        v=R[k:,k].copy();v[0]+=(1 if v[0]>=0 else -1)*np.linalg.norm(v);v/=np.linalg.norm(v)
        H=np.eye(m);H[k:,k:]-=2*np.outer(v,v);R=H@R;Q=Q@H
    return np.linalg.solve(R[:n],(Q.T@y)[:n])
# %% right: scipy
def fit_qr(X, y):
    import scipy.linalg as s
    Q,R,p=s.qr(X,mode='economic',pivoting=True)
    b=np.empty(len(p));b[p]=s.solve_triangular(R,Q.T@y)
    return b
# %% wrong: semi
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R,np.linalg.solve(R.T,X.T@y))
# %% wrong: rtr
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R.T@R,R.T@Q.T@y)
# %% wrong: qrgram
def fit_qr(X, y):
    Q, R = np.linalg.qr(X.T@X)
    return np.linalg.solve(R, Q.T @ X.T @ y)
# %% wrong: scaledne
def fit_qr(X, y):
    d=np.linalg.norm(X,axis=0)
    A=X/d
    return np.linalg.solve(A.T@A,A.T@y)/d
# %% wrong: eigh
def fit_qr(X, y):
    w,V=np.linalg.eigh(X.T@X)
    return V@(V.T@X.T@y/w)
# %% wrong: cgs
def fit_qr(X, y):
    m,n=X.shape
    Q=np.zeros((m,n))
    for j in range(n):
        v=X[:,j].copy()
        for _ in range(1):
            v=v-Q@(Q.T@v)
        Q[:,j]=v/np.linalg.norm(v)
    return np.linalg.solve(np.triu(Q.T@X),Q.T@y)
# %% wrong: jitter
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R+1e-15*np.eye(len(R)), Q.T @ y)
# %% wrong: rounds
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y).round(12)
# %% wrong: cut
def fit_qr(X, y):
    U,s,V=np.linalg.svd(X,full_matrices=False)
    k=s>1e-10
    return V[k].T@(U[:,k].T@y/s[k])
# %% wrong: cutrel
def fit_qr(X, y):
    U,s,V=np.linalg.svd(X,full_matrices=False)
    k=s>1e-6*s[0]
    return V[k].T@(U[:,k].T@y/s[k])
# %% wrong: raises
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    if np.any(np.isclose(np.diag(R),0)): raise np.linalg.LinAlgError
    return np.linalg.solve(R, Q.T @ y)
# %% wrong: absR
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(abs(R), Q.T @ y)
# %% wrong: inv2
def fit_qr(X, y):
    return np.linalg.inv(X.T@X)@(X.T@y)
# %% wrong: qxq
def fit_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.inv(R)@np.linalg.inv(R).T@X.T@y
