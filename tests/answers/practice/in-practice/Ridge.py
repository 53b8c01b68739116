# %% right: base
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: inv
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.inv(Z.T@Z+self.lam*np.eye(n))@Z.T@(y-self.b0)
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: invraw
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.inv(Z.T@Z+self.lam*np.eye(n))@(Z.T@y)
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: pinv
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.pinv(Z.T@Z+self.lam*np.eye(n))@Z.T@y
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: aug
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.lstsq(np.r_[Z,self.lam**.5*np.eye(n)],np.r_[y,np.zeros(n)],rcond=None)[0]
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: dual
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = Z.T@np.linalg.inv(Z@Z.T+self.lam*np.eye(m))@y
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: fold
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return X@(self.b/self.sd)+(self.b0-self.mu@(self.b/self.sd))
# %% right: onepass
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = np.sqrt((X*X).mean(0)-self.mu**2)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: corr
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(m*np.atleast_2d(np.corrcoef(X.T))+self.lam*np.eye(n),Z.T@y)
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: raw
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve((X-self.mu).T@(X-self.mu)+self.lam*np.diag(self.sd**2),(X-self.mu).T@y)*self.sd
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% right: loop
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return [self.b0+sum((r-self.mu)/self.sd*self.b) for r in X]
# %% right: guard
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = np.where(X.std(0)==0,1,X.std(0))
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: eps
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)+1e-8
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: eps12
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)+1e-12
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: close
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = np.where(np.isclose(X.std(0),0),1,X.std(0))
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: var
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.var(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: first
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.diag([0]+[1]*(n-1)), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: intlam
class Ridge:
    def __init__(self, lam):
        self.lam = int(lam) or lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: sq
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam**2 * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: squeeze
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return np.squeeze(self.b0 + ((X - self.mu) / self.sd) @ self.b)
# %% wrong: inplace
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        X -= self.mu
        return self.b0 + X/self.sd@self.b
# %% wrong: yin
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        y -= self.b0
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ y)
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: newmean
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0+(X-X.mean(0))/self.sd@self.b
# %% wrong: fitted
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        self.f=self.b0+Z@self.b
        return self
    def predict(self, X):
        return self.f
# %% wrong: noret
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: median
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = np.median(y)
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return self.b0 + ((X - self.mu) / self.sd) @ self.b
# %% wrong: rounds
class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        m, n = X.shape
        self.mu = X.mean(0)
        self.sd = X.std(0)
        Z = (X - self.mu) / self.sd
        self.b0 = y.mean()
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(n), Z.T @ (y - self.b0))
        return self
    def predict(self, X):
        return np.round(self.b0 + ((X - self.mu) / self.sd) @ self.b,8)
