"""Physics-informed networks in tuned JAX, in f64 on one core.

derivatives_jax.py gradient                  milliseconds for one loss and gradient, with nested autodiff and with jets
derivatives_jax.py PROBLEM METHOD SECONDS    the error against CPU time. PROBLEM: burgers, poisson. METHOD: lm, ssbroyden
"""

import ctypes
import os
import sys
import time

# glibc keeps freed memory, so that large temporaries cause no page faults.
for option, setting in (-4, 0), (-1, 2**31 - 1):
    ctypes.CDLL(None).mallopt(option, setting)
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["OPENBLAS_NUM_THREADS"] = "1"
for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # Either would hold BLAS to older kernels.
    os.environ.pop(name, None)
os.environ["XLA_FLAGS"] = "--xla_cpu_prefer_vector_width=512 --xla_cpu_enable_fast_math=true --xla_cpu_multi_thread_eigen=false"

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from scipy import linalg, optimize

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
NU, RANDOM = 0.01 / np.pi, np.random.default_rng(0)


def network(sizes):
    pairs = zip(sizes, sizes[1:])
    return ravel_pytree([(RANDOM.normal(0, np.sqrt(2 / (i + o)), (i, o)), np.zeros(o)) for i, o in pairs])


def value(layers, x):
    for w, b in layers[:-1]:
        x = jnp.tanh(x @ w + b)
    return (x @ layers[-1][0] + layers[-1][1])[..., 0]


def jets(layers, x, second):
    """u, its two first derivatives, and the sum of its second derivatives along the axes in `second`."""
    (w, b), *rest = layers
    z, d, dd = x @ w + b, [w[0], w[1]], 0.0
    for w, b in rest:
        y = jnp.tanh(z)
        slope = 1 - y * y
        dd = (slope * (dd - 2 * y * sum(d[axis] ** 2 for axis in second))) @ w
        z, d = y @ w + b, [(slope * it) @ w for it in d]
    return z[..., 0], d[0][..., 0], d[1][..., 0], dd[..., 0]


def nested(layers, x, second):
    """The same, as users write it."""
    u = lambda point: value(layers, point)
    first, hessian = jax.vmap(jax.grad(u))(x), jax.vmap(jax.hessian(u))(x)
    return u(x), first[:, 0], first[:, 1], sum(hessian[:, axis, axis] for axis in second)


def cole_hopf(x, t):
    """Burgers' exact solution, by the trapezoidal rule on its integral."""
    s = np.linspace(-14, 14, 1401)
    y = x[:, None] - np.sqrt(4 * NU * t) * s
    exponent = -s * s - np.cos(np.pi * y) / (2 * np.pi * NU)
    weight = np.exp(exponent - exponent.max(axis=1, keepdims=True))
    return -(np.sin(np.pi * y) * weight).sum(axis=1) / weight.sum(axis=1)


class Burgers:
    sizes, inner_points, adaptive = [2, 20, 20, 20, 20, 1], 8000, True

    def inner(self, count):
        return RANDOM.uniform([-1, 0], [1, 1], (count, 2))

    def edge(self):
        x, t = RANDOM.uniform(-1, 1, 500), RANDOM.uniform(0, 1, 500)
        points = np.r_[np.c_[x, 0 * x], np.c_[np.resize([-1.0, 1.0], 500), t]]
        return points, np.r_[-np.sin(np.pi * x), 0 * t]

    def residual(self, layers, x, derivatives=jets):
        u, u_x, u_t, u_xx = derivatives(layers, x, [0])
        return u_t + u * u_x - NU * u_xx

    def exact(self):
        x, times = np.linspace(-1, 1, 256), np.linspace(0, 0.99, 100)
        return np.concatenate([np.c_[x, 0 * x + t] for t in times]), np.concatenate([cole_hopf(x, t) for t in times])


class Poisson:
    sizes, inner_points, adaptive = [2, 64, 1], 900, False

    def inner(self, count):
        return RANDOM.uniform(0, 1, (count, 2))

    def edge(self):
        s = np.linspace(0, 1, 30, endpoint=False)
        return np.r_[np.c_[s, 0 * s], np.c_[0 * s + 1, s], np.c_[1 - s, 0 * s + 1], np.c_[0 * s, 1 - s]], np.zeros(120)

    def residual(self, layers, x, derivatives=jets):
        return derivatives(layers, x, [0, 1])[3] + 2 * np.pi**2 * jnp.sin(np.pi * x).prod(axis=-1)

    def exact(self):
        x = np.stack(np.meshgrid(*2 * [np.linspace(0, 1, 101)]), axis=-1).reshape(-1, 2)
        return x, np.sin(np.pi * x).prod(axis=1)


class Fit:
    def __init__(self, problem, sizes=None, derivatives=jets, block=100):
        self.problem, (self.theta, unravel) = problem, network(sizes or problem.sizes)
        edge, wanted = problem.edge()
        inner = lambda theta, x: problem.residual(unravel(theta), x, derivatives)
        outer = lambda theta, x: value(unravel(theta), x)
        join = lambda a, b: jnp.concatenate([a / np.sqrt(len(a)), b / np.sqrt(len(b))])
        rows = lambda f, theta, x: jax.vmap(jax.grad(f), (None, 0))(theta, x)
        self.inner, self.value = jax.jit(inner), jax.jit(outer)
        self.residuals = jax.jit(lambda theta, x: join(inner(theta, x), outer(theta, edge) - wanted))
        self.jacobian = jax.jit(lambda theta, x: join(rows(inner, theta, x), rows(outer, theta, edge)))
        self.points = problem.inner(problem.inner_points)

        def gradient(theta, x):
            """In blocks of points, which stay in the cache."""
            part = jax.value_and_grad(lambda theta, block: jnp.sum(inner(theta, block) ** 2) / len(x))
            start = jax.value_and_grad(lambda theta: jnp.mean((outer(theta, edge) - wanted) ** 2))(theta)
            add = lambda total, block: (jax.tree.map(jnp.add, total, part(theta, block)), None)
            return jax.lax.scan(add, start, x.reshape(-1, block or len(x), 2))[0]

        self.gradient = jax.jit(gradient)

    def redraw(self, theta):
        """New inner points, more of them where the residual is large."""
        if not self.problem.adaptive:
            return
        pool = self.problem.inner(5 * len(self.points))
        size = np.abs(self.inner(theta, pool))
        chance = size / size.mean() + 1
        self.points = pool[RANDOM.choice(len(pool), len(self.points), replace=False, p=chance / chance.sum())]

    def loss_and_gradient(self, theta):
        loss, gradient = self.gradient(theta, self.points)
        return float(loss), np.asarray(gradient)


def lm(fit, theta):
    damping = 1.0
    for step in range(1, sys.maxsize):
        if step % 10 == 0:
            fit.redraw(theta)
        r, j = np.asarray(fit.residuals(theta, fit.points)), np.asarray(fit.jacobian(theta, fit.points))
        normal, slope = linalg.blas.dsyrk(1.0, j.T), j.T @ r
        for _ in range(30):
            try:
                factor = linalg.cho_factor(normal + damping * np.eye(len(theta)), check_finite=False)
                trial = theta - linalg.cho_solve(factor, slope)
                if np.sum(np.asarray(fit.residuals(trial, fit.points)) ** 2) < r @ r:
                    theta, damping = trial, damping / 3
                    break
            except linalg.LinAlgError:
                pass
            damping *= 2
        yield theta


def ssbroyden(fit, theta):
    """Self-scaled Broyden (Al-Baali 1998; Urbán, Stefanou and Pons 2025), on the inverse Hessian's upper triangle."""
    size, blas, last = len(theta), linalg.blas, {}
    inverse, scale = np.asfortranarray(np.eye(size)), 1.0

    def at(point):
        if not np.array_equal(last.get("point"), point):
            last.update(point=point, result=fit.loss_and_gradient(point))
        return last["result"]

    for step in range(sys.maxsize):
        if step % 500 == 499:
            fit.redraw(theta)
            last.clear()
        loss, g = at(theta)
        direction = blas.dsymv(-scale, inverse, g)
        length = optimize.line_search(lambda p: at(p)[0], lambda p: at(p)[1], theta, direction, g, loss)[0]
        if length is None:
            inverse, scale = np.asfortranarray(np.eye(size)), 1e-3
            continue
        s = length * direction
        theta = theta + s
        y = at(theta)[1] - g
        hy = blas.dsymv(scale, inverse, y)
        sy, yhy = s @ y, y @ hy
        b, h = -length * (s @ g) / sy, yhy / sy
        a = max(b * h - 1, 1e-12)
        rho = min(1, h * (1 - np.sqrt(a / (1 + a))))
        mix = max((rho - 1) / a, min(1 / rho, (1 - b) / b))
        sigma = 1 + mix * a
        spread = abs(sigma) ** (1 / (1 - size))
        tau = min(min(1, 1 / b) * spread, sigma) if mix <= 0 else min(1, 1 / b) * min(spread, 1 / mix)
        updates = (-1 / yhy, hy), ((1 - mix) / sigma * yhy, s / sy - hy / yhy), (tau / sy, s)
        for factor, vector in updates:
            inverse = blas.dsyr(factor / scale, vector, a=inverse, overwrite_a=True)
        scale /= tau
        yield theta


def race(problem, method, seconds):
    fit, (x, exact) = Fit(problem), problem.exact()
    steps, spent, report = method(fit, np.asarray(fit.theta)), 0, seconds / 64
    next(steps)  # Compiles.
    for step in range(1, sys.maxsize):
        start = time.process_time()
        theta = next(steps)
        spent += time.process_time() - start
        if spent >= report:
            error = np.linalg.norm(fit.value(theta, x) - exact) / np.linalg.norm(exact)
            print(f"{spent:7.2f} s  step {step:6}  relative error {error:.1e}", flush=True)
            if spent >= seconds:
                return
            report = min(2 * spent, seconds)


def gradients():
    for problem, sizes in (Burgers(), None), (Burgers(), [2, 64, 64, 64, 1]), (Poisson(), None):
        for derivatives, block in (nested, None), (jets, None), (jets, 50), (jets, 100):
            fit, times = Fit(problem, sizes, derivatives, block), []
            for _ in range(30):
                start = time.process_time()
                fit.loss_and_gradient(fit.theta)
                times.append(time.process_time() - start)
            print(type(problem).__name__, sizes or problem.sizes, derivatives.__name__, block or "", f"{1e3 * np.median(times):.2f} ms")


if __name__ == "__main__":
    if sys.argv[1] == "gradient":
        gradients()
    else:
        problem = {"burgers": Burgers, "poisson": Poisson}[sys.argv[1]]()
        race(problem, {"lm": lm, "ssbroyden": ssbroyden}[sys.argv[2]], float(sys.argv[3]))
