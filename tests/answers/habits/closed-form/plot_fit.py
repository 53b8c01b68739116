# %% wrong: w1
import pandas as pd

def plot_fit(x, y, b, b_true):
    data = pd.DataFrame({'total': x, 'tip': y})
    data['pred'] = b[0] + b[1] * data['total']
    ax = data.plot(kind='scatter', x='total', y='tip', label='data')
    ax.plot(data['total'], data['pred'], c='red', linewidth=2, label='least squares line')
    ax.legend()
    plt.show()


# %% wrong: w2
def plot_fit(x, y, b, b_true):
    fig = plt.figure(figsize=(7, 4))
    xp = np.sort(x)
    plt.plot(x, y, '.', label='points')
    plt.plot(xp, np.poly1d(b)(xp), '-', label='least squares')
    plt.plot(xp, np.poly1d(b_true)(xp), '--', label='original')
    plt.xlabel('x')
    plt.ylabel('y')
    plt.grid(True)
    plt.legend()
    return fig


# %% wrong: w3
def plot_fit(x, y, b, b_true):
    grid = np.linspace(x.min(), x.max(), 100)
    fig, ax = plt.subplots(figsize=(12, 8))
    ax.scatter(x, y, label='Training Data')
    ax.plot(grid, b[0] + (b[1] * grid), 'r', label='Prediction')
    ax.plot(grid, b_true[0] + (b_true[1] * grid), 'k', label='True')
    ax.legend(loc=2)
    ax.set_xlabel('Order total')
    ax.set_ylabel('Tip')
    return fig


# %% right: r1
def plot_fit(x, y, b, b_true):
    order = np.argsort(x)
    xs = x[order]
    fig = plt.figure()
    ax = fig.add_subplot(1, 1, 1)
    pts = ax.scatter(x, y, s=15)
    l1, = ax.plot(xs, np.polyval(b[::-1], xs), color='C1')
    l2, = ax.plot(xs, np.polyval(b_true[::-1], xs), color='C2', ls='dashed')
    ax.legend([pts, l1, l2], ['sample', 'estimate', 'truth'])
    plt.xlabel('input')
    plt.ylabel('output')
    return ax
