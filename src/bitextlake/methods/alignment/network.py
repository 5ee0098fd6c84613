"""Runs the shipped network. Its sums are in a fixed order, so a score does not depend on the batch."""

import hashlib
import io
from functools import cache
from importlib.resources import files

import numpy as np

from bitextlake.text.buffers import Array, compiled

MODEL_FILE = "network.npz"
ALIGNMENT, QUALITY = range(2)
"""Its outputs."""

Network = dict[str, Array]
"""For each layer, a row for each of its units: the weights, and then the bias."""

_COLUMNS_AT_ONCE = 1024


@cache
def _shipped_bytes() -> bytes:
    return (files(__package__) / MODEL_FILE).read_bytes()


def model_checksum() -> str:
    return hashlib.sha256(_shipped_bytes()).hexdigest()


@cache
def shipped_network() -> Network:
    return dict(np.load(io.BytesIO(_shipped_bytes()), allow_pickle=False))


def hidden_units(network: Network, tokens: Array, starts: Array, pairs: Array) -> Array:
    """The last layer before the outputs, with a column for each pair. The arguments are as in `Features`."""
    each = _layer(tokens, network["token"], 1, True)
    each[:, starts] = 0
    pooled = _pooled(_layer(each, network["window"], 3, True), starts)
    return _layer(np.concatenate([pooled, pairs]), network["pair"], 1, True)


def log_odds(network: Network, hidden: Array) -> Array:
    """A row for each output."""
    return _layer(hidden, network["output"], 1, False)


@compiled
def _layer(inputs: Array, weights: Array, window: int, is_rectified: bool) -> Array:
    """Column n of the result comes from so many columns of the inputs, from n on. The units are a multiple of two."""
    rows, columns = len(inputs), inputs.shape[1] - window + 1
    terms, out = rows * window, np.empty((len(weights), columns), np.float32)
    for start in range(0, columns, _COLUMNS_AT_ONCE):
        size = min(_COLUMNS_AT_ONCE, columns - start)
        one, other = np.empty(size, np.float32), np.empty(size, np.float32)
        for unit in range(0, len(weights), 2):
            v, w = weights[unit], weights[unit + 1]
            one[:], other[:] = v[terms], w[terms]
            for shift in range(window):
                first = start + shift
                for row in range(0, rows, 4):  # The rows are a multiple of four, which saves loads and stores.
                    a, b = inputs[row, first : first + size], inputs[row + 1, first : first + size]
                    c, d = inputs[row + 2, first : first + size], inputs[row + 3, first : first + size]
                    at = shift * rows + row
                    v0, v1, v2, v3 = v[at], v[at + 1], v[at + 2], v[at + 3]
                    w0, w1, w2, w3 = w[at], w[at + 1], w[at + 2], w[at + 3]
                    for k in range(size):
                        ak, bk, ck, dk = a[k], b[k], c[k], d[k]
                        one[k] += (v0 * ak + v1 * bk) + (v2 * ck + v3 * dk)
                        other[k] += (w0 * ak + w1 * bk) + (w2 * ck + w3 * dk)
            least = np.float32(0 if is_rectified else -np.inf)
            ones, others = out[unit, start : start + size], out[unit + 1, start : start + size]
            for k in range(size):
                ones[k], others[k] = max(one[k], least), max(other[k], least)
    return out


@compiled
def _pooled(units: Array, starts: Array) -> Array:
    """For the source and then the target: each unit's mean, its sum over the root of the length, and its peak."""
    count = len(units)
    out = np.empty((6 * count, len(starts) // 2), np.float32)
    for unit in range(count):
        for side in range(len(starts) - 1):
            total = peak = np.float32(0)
            values = units[unit, starts[side] : starts[side + 1] - 1]
            for at in range(len(values)):
                total, peak = total + values[at], max(peak, values[at])
            row, pair, size = side % 2 * 3 * count + unit, side // 2, max(len(values), 1)
            out[row, pair], out[row + count, pair] = total / size, total / np.sqrt(size) / 4
            out[row + 2 * count, pair] = peak
    return out
