# %% wrong: w1
def plot_fit(x, y, b, b_true):
    fig, ax = plt.subplots()
    t = np.linspace(0, x.max(), 50)
    ax.scatter(x, y, label="data")
    ax.plot(t, b[0] + b[1] * t, label="estimate")
    ax.plot(t, b_true[0] + b_true[1] * t, label="truth")
    ax.set(xlabel="x", ylabel="y")
    ax.legend()
    return ax

# %% wrong: w2
def plot_fit(x, y, b, b_true):
    fig, ax = plt.subplots()
    ax.plot(x, y, label="observations")
    ax.plot(x, b[0] + b[1] * x, label="fit")
    ax.plot(x, b_true[0] + b_true[1] * x, label="true")
    ax.set(xlabel="x", ylabel="y")
    ax.legend()
    return ax

# %% wrong: w3
def plot_fit(x, y, b, b_true):
    x = np.sort(x)
    fig, ax = plt.subplots()
    ax.scatter(x, y, label="sample")
    ax.plot(x, b[0] + b[1] * x, c="C1", label="fit")
    ax.plot(x, b_true[0] + b_true[1] * x, c="C2", label="true")
    ax.set(xlabel="x", ylabel="y")
    ax.legend()
    return ax

# %% wrong: w4
def plot_fit(x, y, b, b_true):
    plt.figure(figsize=(8, 5))
    plt.scatter(x, y, label="data")
    plt.plot(x, b[0] + b[1] * x, label="fitted line")
    plt.plot(x, b_true[0] + b_true[1] * x, label="true line")
    plt.xlabel("x")
    plt.ylabel("y")
    plt.legend()
    plt.tight_layout()

# %% right: r1
from matplotlib.lines import Line2D

def plot_fit(x, y, b, b_true):
    ax = plt.figure().subplots()
    pad = 0.1 * np.ptp(x)
    t = np.array([x.min() - pad, x.max() + pad])
    ax.add_line(Line2D(t, b[0] + b[1] * t, color="C1", label="fit"))
    ax.add_line(Line2D(t, b_true[0] + b_true[1] * t, color="C2", ls="--", label="true"))
    ax.scatter(x, y, label="data")
    ax.set(xlabel="x", ylabel="y", title="Least squares")
    ax.legend(frameon=False)
    return ax
