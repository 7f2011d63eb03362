"""The methods of the docs in plain NumPy. Each trainer yields an Epoch at a time.

Weights are one flat vector: each layer's matrix (outputs x inputs), then its biases.
"""

from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from scipy.special import expit, log_softmax, softmax

# Each function of a net input, and its slope as a function of its value.
ACTIVATIONS = {
    "logistic": (expit, lambda y: y * (1 - y)),
    "symmetric": (lambda u: expit(u) - 0.5, lambda y: 0.25 - y**2),
    "tanh": (np.tanh, lambda y: 1 - y**2),
    "relu": (lambda u: np.maximum(u, 0), lambda y: y > 0),
    "linear": (lambda u: u, np.ones_like),
    "softmax": (lambda u: softmax(u, axis=1), np.ones_like),
}


@dataclass
class Rows:
    x: np.ndarray
    t: np.ndarray
    weight: np.ndarray  # A column.

    def __getitem__(self, which):
        return Rows(self.x[which], self.t[which], self.weight[which])

    def __len__(self):
        return len(self.x)


@dataclass
class Epoch:
    w: np.ndarray
    loss: float
    deltas: np.ndarray  # Each layer's largest.
    net_changes: list
    effective_weights: float = np.nan


def flatten(layers):
    return np.concatenate([np.ravel(part) for layer in layers for part in layer])


class Net:
    def __init__(self, widths, activation, output):
        self.shapes = [(outputs, inputs) for inputs, outputs in pairwise(widths)]
        self.kinds = [activation] * (len(widths) - 2) + [output]
        self.is_weight = self.spread([(1, 0)] * len(self.shapes))

    def spread(self, values):
        """A flat vector from one value for each layer's weights and one for its biases."""
        pairs = zip(self.shapes, values, strict=True)
        return flatten((np.full(shape, w), np.full(shape[0], b)) for shape, (w, b) in pairs)

    def layers(self, w):
        result = []
        for outputs, inputs in self.shapes:
            matrix, biases, w = np.split(w, [outputs * inputs, outputs * (inputs + 1)])
            result.append((matrix.reshape(outputs, inputs), biases))
        return result

    def forward(self, w, x):
        """The inputs, then each layer's outputs."""
        values = [x]
        for (matrix, biases), kind in zip(self.layers(w), self.kinds, strict=True):
            values.append(ACTIVATIONS[kind][0](values[-1] @ matrix.T + biases))
        return values

    def loss(self, w, rows):
        *_, h, y = self.forward(w, rows.x)
        if self.kinds[-1] != "softmax":
            return np.sum(rows.weight * (y - rows.t) ** 2) / 2 / len(rows)
        matrix, biases = self.layers(w)[-1]
        return -np.sum(rows.weight * rows.t * log_softmax(h @ matrix.T + biases, axis=1)) / len(
            rows
        )

    def backward(self, w, values, errors):
        deltas = []
        for index, (matrix, _) in reversed(list(enumerate(self.layers(w)))):
            deltas.insert(0, errors * ACTIVATIONS[self.kinds[index]][1](values[index + 1]))
            errors = deltas[0] @ matrix
        return deltas

    def gradient(self, w, rows):
        """Of the mean loss; and each layer's largest delta."""
        values = self.forward(w, rows.x)
        deltas = self.backward(w, values, rows.weight * (values[-1] - rows.t))
        sums = flatten((d.T @ h, d.sum(0)) for d, h in zip(deltas, values, strict=False))
        return sums / len(rows), np.array([abs(d).max() for d in deltas])

    def jacobian(self, w, x):
        """rows x outputs x weights"""
        values = self.forward(w, x)
        by_output = []
        for one_output in np.eye(self.shapes[-1][0]):
            parts = []
            for d, h in zip(self.backward(w, values, one_output), values, strict=False):
                parts += [np.einsum("rj,ri->rji", d, h).reshape(len(x), -1), d]
            by_output.append(np.hstack(parts))
        return np.stack(by_output, axis=1)

    def net_changes(self, step, w, x):
        """With each layer's inputs held as `w` gives them, over the last block of 128 rows."""
        values = self.forward(w, x[(len(x) - 1) // 128 * 128 :])
        return [
            abs(h @ m.T + b).max() for (m, b), h in zip(self.layers(step), values, strict=False)
        ]


def rates_of(net, config):
    rate = config.rate / max(config.hidden, 1) ** config.rate_exponent
    r = config.hidden / config.base_width if config.parametrization == "mup" else 1
    first, deep = (r, 1) if config.trainer == "sgd" else (1, 1 / r)
    hidden = [(deep if layer else first, first) for layer in range(config.layers)]
    return rate * net.spread([*np.multiply(hidden, config.hidden_rate_factor), (1 / r, 1)])


def in_batches(net, w, rows, config, step_for):
    size = config.batch or len(rows)
    while True:
        loss, largest = 0, 0
        for first in range(0, len(rows), size):
            batch = rows[first : first + size]
            loss += net.loss(w, batch) * len(batch) / len(rows)
            gradient, deltas = net.gradient(w, batch)
            largest = np.maximum(largest, deltas)
            step = step_for(gradient + config.decay * net.is_weight * w)
            before, w = w, w + step
        yield Epoch(w, loss, largest, net.net_changes(step, before, batch.x))


def sgd(net, w, rows, config):
    rates, velocity = rates_of(net, config), 0

    def step_for(g):
        nonlocal velocity
        velocity = config.momentum * velocity - rates * g
        return velocity

    return in_batches(net, w, rows, config, step_for)


def adam(net, w, rows, config):
    rates, m, v, steps = rates_of(net, config), 0, 0, count(1)

    def step_for(g):
        nonlocal m, v
        t, m, v = next(steps), 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        return -rates * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)

    return in_batches(net, w, rows, config, step_for)


def objective(net, w, rows, decay):
    """F = e'e / N with its penalty, F's gradient, and each layer's largest delta."""
    factor, decayed = 2 / rows.t.shape[1], net.is_weight * w
    gradient, deltas = net.gradient(w, rows)
    f = factor * (net.loss(w, rows) + decay / 2 * decayed @ decayed)
    return f, factor * (gradient + decay * decayed), deltas


def gdx(net, w, rows, config):
    a, m = 0.01, 0.9
    f, g, deltas = objective(net, w, rows, config.decay)
    d = -a * g
    while np.linalg.norm(g) >= 1e-5:
        d = m * d - (1 - m) * a * g
        tried = objective(net, w + d, rows, config.decay)
        if np.isfinite(tried[0]) and tried[0] <= 1.04 * f:
            a *= 1.05 if tried[0] < f else 1
            step, w, (f, g, deltas) = d, w + d, tried
        else:
            a *= 0.7
            step, d = 0 * d, -a * g
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(step, w, rows.x))


def lm(net, w, rows, config):
    mu, root, penalty = 1e-3, np.sqrt(rows.weight), len(rows) * config.decay * net.is_weight
    while True:
        f, g, deltas = objective(net, w, rows, config.decay)
        if np.linalg.norm(g) < 1e-7:
            return
        j = (root[..., None] * net.jacobian(w, rows.x)).reshape(-1, len(w))
        e = (root * (rows.t - net.forward(w, rows.x)[-1])).ravel()
        while True:
            d = np.linalg.solve(j.T @ j + np.diag(mu + penalty), j.T @ e - penalty * w)
            if objective(net, w + d, rows, config.decay)[0] < f:
                break
            mu *= 10
            if mu > 1e10:
                return
        w, mu = w + d, max(mu * 0.1, 1e-20)
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(d, w, rows.x))


def cubic_minimum(a, b):
    """Of the cubic with two points' (step, value, slope), kept a tenth away from both."""
    width = b[0] - a[0]
    rise = b[1] - a[1]
    slope = [3 * (width * (a[2] + b[2]) - 2 * rise), 2 * (3 * rise - width * (2 * a[2] + b[2]))]
    roots = np.roots([*slope, width * a[2]])
    minima = [x.real for x in roots if x.imag == 0 and np.polyval([2 * slope[0], slope[1]], x) > 0]
    return a[0] + width * (np.clip(minima[0], 0.1, 0.9) if minima else 0.5)


def wolfe_step(phi, step):
    """Nocedal and Wright's Algorithms 3.5 and 3.6. phi(step) gives (step, value, slope)."""
    start = previous = phi(0)

    def too_high(point, other):
        return point[1] > start[1] + 1e-4 * point[0] * start[2] or point[1] >= other[1]

    def zoom(low, high):
        while True:
            point = phi(cubic_minimum(low, high))
            if too_high(point, low):
                high = point
            elif abs(point[2]) <= -0.9 * start[2]:
                return point[0]
            else:
                low, high = point, low if point[2] * (high[0] - low[0]) >= 0 else high

    while True:
        point = phi(step)
        if too_high(point, previous):
            return zoom(previous, point)
        if abs(point[2]) <= -0.9 * start[2]:
            return step
        if point[2] >= 0:
            return zoom(point, previous)
        previous, step = point, 4 * step


def lbfgs(net, w, rows, config):
    """With the inverse Hessian as a whole matrix, by Nocedal's product formula."""
    pairs, eye = [], np.eye(len(w))
    g = objective(net, w, rows, config.decay)[1]
    while np.linalg.norm(g) >= 1e-7:
        h = eye * (pairs[-1][0] @ pairs[-1][1] / (pairs[-1][1] @ pairs[-1][1]) if pairs else 1)
        for s, y in pairs[-10:]:
            v = eye - np.outer(y, s) / (y @ s)
            h = v.T @ h @ v + np.outer(s, s) / (y @ s)
        d = -h @ g

        def phi(step, w=w, d=d):
            f, gradient, _ = objective(net, w + step * d, rows, config.decay)
            return step, f, gradient @ d

        s = d * wolfe_step(phi, 1 if pairs else 1 / np.linalg.norm(g))
        w = w + s
        _, after, deltas = objective(net, w, rows, config.decay)
        pairs.append((s, after - g))
        g = after
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(s, w, rows.x))


def scg(net, w, rows, config):
    f, g, deltas = objective(net, w, rows, config.decay)
    p, r, lam, lam_bar, success = -g, -g, 5e-7, 0, True
    for k in count(1):
        if np.linalg.norm(r) < 1e-7:
            return
        pp = p @ p
        if success:
            sigma = (5e-3 if config.precision == "float32" else 5e-5) / np.sqrt(pp)
            delta = p @ (objective(net, w + sigma * p, rows, config.decay)[1] + r) / sigma
        delta += (lam - lam_bar) * pp
        if delta <= 0:
            lam_bar = 2 * (lam - delta / pp)
            delta, lam = -delta + lam * pp, lam_bar
        mu = p @ r
        step = mu / delta * p
        tried = objective(net, w + step, rows, config.decay)
        comparison = 2 * delta * (f - tried[0]) / mu**2
        if success := comparison >= 0:
            w, (f, g, deltas), lam_bar = w + step, tried, 0
            p, r = -g if k % len(w) == 0 else -g + (g @ g + g @ r) / mu * p, -g
            lam /= 4 if comparison >= 0.75 else 1
        else:
            lam_bar = lam
        if comparison < 0.25:
            lam += delta * (1 - comparison) / pp
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(success * step, w, rows.x))


def rprop(net, w, rows, config):
    sizes, before = np.full(len(w), 0.0125), 0
    g = objective(net, w, rows, config.decay)[1]
    while np.linalg.norm(g) >= 1e-7:
        sizes = np.where(g * before > 0, np.minimum(1.2 * sizes, 50), sizes)
        sizes = np.where(g * before < 0, np.maximum(0.5 * sizes, 1e-12), sizes)
        before = np.where(g * before < 0, 0, g)
        step = -np.sign(before) * sizes
        w = w + step
        _, g, deltas = objective(net, w, rows, config.decay)
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(step, w, rows.x))


def br(net, w, rows, _):
    alpha, beta, mu, root, eye = 0.001, 1, 0.005, np.sqrt(rows.weight), np.eye(len(w))

    def errors(w):
        return (root * (rows.t - net.forward(w, rows.x)[-1])).ravel()

    def jacobian(w):
        return (root[..., None] * net.jacobian(w, rows.x)).reshape(-1, len(w))

    while True:
        j, e = jacobian(w), errors(w)
        while True:
            d = np.linalg.solve(beta * j.T @ j + (alpha + mu) * eye, beta * j.T @ e - alpha * w)
            e_d, e_w = np.sum(errors(w + d) ** 2), np.sum((w + d) ** 2)
            if beta * e_d + alpha * e_w < beta * e @ e + alpha * w @ w:
                break
            mu *= 10
        w, mu = w + d, mu / 10
        j = jacobian(w)
        gamma = len(w) - alpha * np.trace(np.linalg.inv(beta * j.T @ j + alpha * eye))
        most_ratio, beta = 1.2 * alpha / beta, (len(e) - gamma) / (2 * e_d)
        alpha = min(gamma / (2 * e_w), most_ratio * beta)
        deltas = net.gradient(w, rows)[1]
        yield Epoch(w, net.loss(w, rows), deltas, net.net_changes(d, w, rows.x), gamma)


TRAINERS = {each.__name__: each for each in (sgd, adam, gdx, lm, lbfgs, scg, rprop, br)}


def train(net, w, rows, validation, config):
    """Every epoch, the number of the one whose weights are kept, and those weights."""
    trainer = TRAINERS[config.trainer]
    epochs, best, best_w, rises = [], 0, w, 0
    for number, epoch in zip(
        range(1, config.epochs + 1), trainer(net, w, rows, config), strict=False
    ):
        epochs.append(epoch)
        if not config.patience or net.loss(epoch.w, validation) < net.loss(best_w, validation):
            best, best_w, rises = number, epoch.w, 0
        elif net.loss(epoch.w, validation) > net.loss(best_w, validation):
            rises += 1
            if rises == config.patience:
                break
    return epochs, best, best_w
