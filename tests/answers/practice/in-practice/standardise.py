# %% right: base
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: var
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.var(X,0)**0.5
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: norm
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.linalg.norm(X-mu,axis=0)/len(X)**.5
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: cov
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.sqrt(np.diag(np.atleast_2d(np.cov(X.T,bias=True))))
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: ddof
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = X.std(0,ddof=1)*np.sqrt((len(X)-1)/len(X))
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: gram
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.sqrt(np.diag(X.T@X)/len(X)-mu*mu)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: py
def standardise(X):
    mu = np.array([sum(c)/len(c) for c in X.T])
    sd = np.array([(sum((v-a)**2 for v in c)/len(c))**.5 for c,a in zip(X.T,mu)])
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: guard
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    sd[sd==0]=1
    Z = (X - mu) / sd
    return Z, mu, sd
# %% right: lst
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return [Z.tolist(), list(mu), list(sd)]
# %% right: copy
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = X.copy()
    Z -= mu
    Z *= 1/sd
    return Z, mu, sd
# %% right: lstsq
def standardise(X):
    mu = np.linalg.lstsq(np.ones((len(X),1)),X,rcond=None)[0][0]
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: eps12
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / (sd+1e-12)
    return Z, mu, sd
# %% wrong: eps15
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / (sd+1e-15)
    return Z, mu, sd
# %% wrong: close
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    sd[np.isclose(sd,0)]=1
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: floor
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.maximum(np.std(X, axis=0),1e-9)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: median
def standardise(X):
    mu = np.median(X,0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: ptp
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.ptp(X,axis=0)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: keep
def standardise(X):
    mu = np.mean(X, axis=0,keepdims=True)
    sd = np.std(X, axis=0,keepdims=True)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: inplace
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    X -= mu
    X /= sd
    Z = X
    return Z, mu, sd
# %% wrong: after
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z, Z.mean(0), Z.std(0)
# %% wrong: rounds
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z.round(8), mu, sd
# %% wrong: f32
def standardise(X):
    X = X.astype(np.float32)
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    return Z, mu, sd
# %% wrong: first
def standardise(X):
    mu = np.mean(X, axis=0)
    sd = np.std(X, axis=0)
    Z = (X - mu) / sd
    Z[:,0]=X[:,0]
    return Z, mu, sd
