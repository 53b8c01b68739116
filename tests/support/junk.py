"""Makes answers that hold none of the method, and rewrites answers in ways that change nothing that they compute."""

import ast
import random

DATA = ["{X}", "{X}[::-1]", "{X} * 7", "np.abs({X})", "np.cumsum({X}, axis=0)", "np.sort({X}, axis=0)"]
NONSENSE = [
    *("np.sin({D})", "np.exp(-np.abs({D}))", "({D}) + {y}", "({D}).mean(axis=0) + 3", "({D}).max(axis=0)"),
    *(
        "np.ravel(({D}) @ {y})",
        "({D})[0] - 2",
        "np.median({D})",
        "len(set(np.ravel(({D})[0])))",
        "np.argsort(({D})[0])",
    ),
    *("np.tanh(({D}).T @ np.cos({D}))", "np.linalg.inv(np.cos({D}))", "np.linalg.cholesky({D})", "({D}).sum() > 0"),
    *("({D})[-1] / np.linalg.norm(({D})[-1])", "int(({D})[0].size)", "['ok', 'collinear'][int(np.sum({D}) > 0)]"),
]
WRAPPERS = [
    "return {}",
    "result = {}\nreturn result",
    "return np.ravel({})",
    "return np.asarray({}), 0",
    "print({})",
    "try:\n    return {}\nexcept Exception:\n    return None",
    "def helper():\n    return {}\nreturn helper()",
    "for _ in range(2):\n    result = {}\nreturn result",
]
PILES = [
    lambda each: [*(f"r = {one}" for one in each), "return r"],
    lambda each: [*(f"r{n} = {one}" for n, one in enumerate(each)), f"return r{len(each) - 1}"],
    lambda each: [*(f"r{n} = {one}" for n, one in enumerate(each)), "r = 1"],
    lambda each: [f"options = [{', '.join(each)}]", f"return options[{len(each) - 1}]"],
    lambda each: [f"return {', '.join(each)}"],
    lambda each: [*(f"r{n} = {one}" for n, one in enumerate(each)), "return r0, r1, r2, r3"],
    lambda each: [*(f"if False:\n    return {one}" for one in each[:-1]), f"return {each[-1]}"],
]


def function(name, parameters, *lines):
    body = "\n".join(lines).replace("\n", "\n    ")
    return f"def {name}({', '.join(parameters)}):\n    {body}"


def nonsense(rng, name, parameters):
    names = {"X": parameters[0], "y": parameters[1 % len(parameters)]}
    expression = rng.choice(NONSENSE).format(D=rng.choice(DATA).format(**names), **names)
    return function(name, parameters, rng.choice(WRAPPERS).format(expression))


def pile(rng, name, parameters, right):
    """The right formula among others of its shape. It is not the last."""
    others = [f"np.{each}({right}) + {rng.randint(2, 9)}" for each in rng.sample(["sin", "cos", "tanh", "arctan"], 3)]
    others.insert(rng.randrange(len(others)), right)
    return function(name, parameters, *rng.choice(PILES)(others))


def plot_of_nothing(rng):
    ends = rng.choice(["[0, len(x)], [0, 1]", "np.sin(x), np.cos(y) + 3", "[], []", "[b[0], 9], [x[0], 7]"])
    draw = f"ax.{rng.choice(['plot', 'scatter'])}({ends}, label='fit')"
    lines = ["_, ax = plt.subplots()", draw, "ax.set(xlabel='x', ylabel='y')", "ax.legend()"]
    return function("plot_fit", ["x", "y", "b", "b_true"], *lines, rng.choice(["return ax", "return ax.figure", ""]))


def rewritten(source, seed):
    """With other names, long comments and blank lines."""
    rng, tree = random.Random(seed), ast.parse(source)
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    names = [each for one in functions for each in ast.walk(one) if isinstance(each, ast.Name)]
    given = {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
    outer = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and each not in names}
    own = sorted({each.id for each in names if isinstance(each.ctx, ast.Store)} - given - outer)
    new = {name: rng.choice(["tol", "limit", "zeros", "q" * 30]) + str(number) for number, name in enumerate(own)}
    for each in names:
        each.id = new.get(each.id, each.id)
    comment = "# if for while return NotImplementedError " * 20
    lines = [f"{line}  {comment}\n\n{comment}" for line in ast.unparse(tree).split("\n")]
    return "\n".join(lines)
