"""Other programs doing a piece of work from the same rows and weights.

Each takes (work, starts, epochs), and returns its CPU seconds for one net's epoch and the first
net's final loss. Warm-up and compilation are not timed.
"""

import ctypes
import os
import re
import subprocess
import time
import warnings
from functools import cache, partial
from unittest import mock

import numpy as np
from support.program import BUILD


def least_seconds(action, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def layers_of(work, start):
    return [(start[f"w{i}"], start[f"b{i}"]) for i in range(work.layers + 1)]


class CWork(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("rows", "inputs", "hidden", "outputs", "epochs")),
        ("rate", ctypes.c_double),
        *((name, ctypes.c_void_p) for name in ("x", "t", "w0", "b0", "w1", "b1")),
        ("seconds", ctypes.c_double),
    )


@cache
def c_library():
    """Bound deeply, so that it calls the OpenBLAS that mlpsweep does, and not NumPy's.

    An old OpenBLAS takes a new CPU for a Pentium 4, so this one gets the kernels that mlpsweep
    picks when it is free to choose.
    """
    version = subprocess.check_output([BUILD / "mlpsweep", "--version"], text=True)
    kernels = re.search(r"^Kernels: .*OpenBLAS (\w+)", version, re.MULTILINE)[1]
    with mock.patch.dict(os.environ, OPENBLAS_CORETYPE=kernels):
        return ctypes.CDLL(BUILD / "tests" / "libc_peers.so", mode=os.RTLD_DEEPBIND)


def c_peer(name, work, starts, epochs):
    function = getattr(c_library(), name)
    function.restype = ctypes.c_double
    results = []
    for _ in range(5):
        arrays = [starts[0][key].copy() for key in ("x", "t", "w0", "b0", "w1", "b1")]
        pointers = [array.ctypes.data for array in arrays]
        given = CWork(work.rows, *work.sizes, epochs, work.rate, *pointers)
        loss = function(ctypes.byref(given))
        results.append((given.seconds / epochs, loss))
    return min(results)


textbook = partial(c_peer, "textbook")
fann = partial(c_peer, "fann")


def jax_full_batch(trainer, errors, layers, x, t, epochs):
    """`gdx` or `lm`, on one flat vector of weights."""
    import jax
    import jax.numpy as jnp
    from jax.flatten_util import ravel_pytree

    start, unravel = ravel_pytree(layers)

    def objective(w):
        return (errors(unravel(w), x, t) ** 2).mean()

    def gdx(state, _):
        w, (f, g), d, rate = state
        d = 0.9 * d - 0.1 * rate * g
        tried = jax.value_and_grad(objective)(w + d)
        taken = (w + d, tried, d, jnp.where(tried[0] < f, 1.05 * rate, rate))
        refused = (w, (f, g), -0.7 * rate * g, 0.7 * rate)
        return jax.tree.map(partial(jnp.where, tried[0] <= 1.04 * f), taken, refused), None

    def lm(state, _):
        w, mu = state
        of_row = jax.jacrev(lambda w, x, t: errors(unravel(w), x, t))
        jacobian = jax.vmap(of_row, (None, 0, 0))(w, x, t).reshape(-1, len(w))
        e = errors(unravel(w), x, t)
        gram, pull, f = jacobian.T @ jacobian, e @ jacobian, (e**2).mean()

        def attempt(mu):
            return w - jax.scipy.linalg.solve(gram + mu * jnp.eye(len(w)), pull, assume_a="pos"), mu

        moved, mu = jax.lax.while_loop(
            lambda tried: ~(objective(tried[0]) < f) & (tried[1] < 1e10),
            lambda tried: attempt(10 * tried[1]),
            attempt(mu),
        )
        return (moved, mu / 10), None

    value = jax.value_and_grad(objective)(start)
    step, state = {
        "gdx": (gdx, (start, value, -0.01 * value[1], jnp.asarray(0.01, start.dtype))),
        "lm": (lm, (start, jnp.asarray(1e-3, start.dtype))),
    }[trainer]
    return unravel(jax.lax.scan(step, state, length=epochs)[0][0])


def jax_peer(work, starts, epochs):
    """jit over scans of epochs and batches: one net, or vmap over seeds if that is faster."""
    import jax
    import jax.numpy as jnp
    import optax

    jax.config.update("jax_enable_x64", work.precision == "float64")
    functions = {"relu": jax.nn.relu, "tanh": jnp.tanh, "logistic": jax.nn.sigmoid}
    functions["symmetric"] = lambda u: jax.nn.sigmoid(u) - 0.5
    functions["linear"] = lambda u: u

    def net_inputs(layers, x):
        for w, b in layers[:-1]:
            x = functions[work.activation](x @ w + b)
        return x @ layers[-1][0] + layers[-1][1]

    def errors(layers, x, t):
        return (functions[work.output](net_inputs(layers, x)) - t).ravel()

    def loss(layers, x, t):
        if work.output == "softmax":
            return optax.softmax_cross_entropy(net_inputs(layers, x), t).mean()
        return 0.5 * work.outputs * (errors(layers, x, t) ** 2).mean()

    def train(layers, x, t):
        if work.trainer in ("gdx", "lm"):
            return jax_full_batch(work.trainer, errors, layers, x[0], t[0], epochs)
        optimiser = (optax.adam if work.trainer == "adam" else optax.sgd)(work.rate)

        def step(state, batch):
            updates, moments = optimiser.update(jax.grad(loss)(state[0], *batch), state[1])
            return (optax.apply_updates(state[0], updates), moments), None

        def epoch(state, _):
            return jax.lax.scan(step, state, (x, t))[0], None

        return jax.lax.scan(epoch, (layers, optimiser.init(layers)), length=epochs)[0][0]

    def array(values):
        return jnp.asarray(values, work.precision)

    x, t = (array(starts[0][k]).reshape(work.rows // work.batch, work.batch, -1) for k in "xt")
    nets = [[(array(w.T), array(b)) for w, b in layers_of(work, start)] for start in starts]
    stacked = jax.tree.map(lambda *each: jnp.stack(each), *nets)
    one, many = jax.jit(train), jax.jit(jax.vmap(train, (0, None, None)))
    final = loss(one(nets[0], x, t), x, t)
    times = [least_seconds(lambda: jax.block_until_ready(one(nets[0], x, t)))]
    if len(nets) > 1:
        jax.block_until_ready(many(stacked, x, t))
        times.append(least_seconds(lambda: jax.block_until_ready(many(stacked, x, t))) / len(nets))
    return min(times) / epochs, float(final)


def torch_peer(work, starts, epochs):
    import torch

    torch.set_num_threads(1)
    x, t = (torch.tensor(starts[0][key], dtype=torch.float32) for key in "xt")
    batches = list(zip(x.split(work.batch), t.argmax(1).split(work.batch), strict=True))
    first, last = torch.nn.Linear(*work.sizes[:2]), torch.nn.Linear(*work.sizes[1:])
    net = torch.nn.Sequential(first, torch.nn.ReLU(), last)
    loss = torch.nn.CrossEntropyLoss()

    def train():
        for layer, (w, b) in zip((first, last), layers_of(work, starts[0]), strict=True):
            layer.load_state_dict({"weight": torch.tensor(w), "bias": torch.tensor(b)})
        optimiser = torch.optim.Adam(net.parameters(), work.rate, fused=True)
        for inputs, labels in batches * epochs:
            optimiser.zero_grad()
            loss(net(inputs), labels).backward()
            optimiser.step()

    return least_seconds(train) / epochs, loss(net(x), t.argmax(1)).item()


def sklearn_peer(work, starts, epochs):
    """From its own Glorot weights, and with one output for two classes, so its loss differs."""
    from sklearn.metrics import log_loss
    from sklearn.neural_network import MLPClassifier

    x, labels = starts[0]["x"].astype(work.precision), starts[0]["t"].argmax(1)
    net = MLPClassifier(
        work.sizes[1:-1], alpha=0, batch_size=work.batch, learning_rate_init=work.rate,
        max_iter=epochs, n_iter_no_change=epochs, shuffle=False, random_state=0,
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore"):
        seconds = least_seconds(lambda: net.fit(x, labels))
    return seconds / epochs, log_loss(labels, net.predict_proba(x))


def numpy_lm(start, patience=6):
    """One Levenberg-Marquardt fit with tanh and linear layers. Returns the best validation loss."""
    from scipy.linalg import blas, lapack

    def rows(role):
        x = start["x"][start["role"] == role]
        return np.column_stack([x, np.ones(len(x))]), start["t"][start["role"] == role]

    first, last = (np.column_stack([start[f"w{i}"], start[f"b{i}"]]) for i in (0, 1))
    (x, t), validation = rows(0), rows(1)

    def errors(weights, x, t):
        w0 = weights[: first.size].reshape(first.shape)
        w1 = weights[first.size :].reshape(last.shape)
        h = np.tanh(x @ w0.T)
        return (t - h @ w1[:, :-1].T - w1[:, -1]).ravel(), h, w1

    def loss(weights, x, t):
        e = errors(weights, x, t)[0]
        return e @ e / 2 / len(x)

    weights, mu, rises = np.concatenate([first.ravel(), last.ravel()]), 1e-3, 0
    best, outputs = loss(weights, *validation), np.eye(len(last))
    for _ in range(1000):
        e, h, w1 = errors(weights, x, t)
        below = (w1[:, :-1] * (1 - h * h)[:, None])[..., None] * x[:, None, None]
        above = outputs[:, :, None] * np.column_stack([h, np.ones(len(h))])[:, None, None]
        jacobian = np.hstack([below.reshape(len(e), -1), above.reshape(len(e), -1)])
        gram, pull = blas.dsyrk(1.0, jacobian.T), e @ jacobian
        while mu <= 1e10:
            _, step, fault = lapack.dposv(gram + mu * np.eye(len(gram)), pull, overwrite_a=True)
            if not fault and loss(weights + step, x, t) < e @ e / 2 / len(x):
                break
            mu *= 10
        if mu > 1e10 or 2 * np.linalg.norm(pull) / len(e) < 1e-7:
            break
        weights, mu = weights + step, max(mu / 10, 1e-20)
        now = loss(weights, *validation)
        best, rises = min(best, now), 0 if now < best else rises + 1
        if rises == patience:
            break
    return best
