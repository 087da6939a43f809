"""Swoosh, the activation: softplus(x - offset) - slope * x - constant."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quran_demo.recognizers.rewriting.graph import Graph, Node, expect

# log(1 + exp(-a)) is 2 atanh(u) for u = sigmoid(-a - log 2), and u is at most a third.
# These multiply u, u^3 and u^5 in the closest such series, which is off by less than 3e-6.
_SERIES = (2.0000519, 0.6630316, 0.4626707)

_PROBE = np.linspace(-30, 30, 241)
_ELEMENTWISE: dict[str, Callable[..., NDArray[Any]]] = {
    "Abs": np.abs,
    "Add": np.add,
    "Cast": np.asarray,
    "Equal": np.equal,
    "Exp": np.exp,
    "IsInf": np.isinf,
    "Log": np.log,
    "Max": np.maximum,
    "Neg": np.negative,
    "Sub": np.subtract,
    "Where": np.where,
}


def shorten_swoosh(graph: Graph) -> int:
    """Swoosh without Log, which costs onnxruntime more than all the rest of it."""
    return graph.rewrite("Sub", _swoosh)


def _swoosh(graph: Graph, last: Node) -> str:
    constant = _scalar(graph.value(last.inputs[1]))
    softplus, sloped = graph.maker(last.inputs[0], "Sub").inputs
    x, factor = graph.with_constant(graph.maker(sloped, "Mul"))
    slope, offset = _scalar(factor), _offset(graph, softplus, x)
    z = graph.add("Sub", x, offset)
    # max(z, 0) - slope * z, over 1 - slope
    ramp = graph.add("LeakyRelu", z, alpha=-slope / (1 - slope))
    total = graph.add("Add", _bend(graph, z), graph.add("Mul", ramp, 1 - slope))
    return graph.add("Sub", total, constant + slope * offset)


def _bend(graph: Graph, z: str) -> str:
    """log(1 + exp(-|z|)), which is what softplus adds to max(z, 0)."""
    first, third, fifth = _SERIES
    u = graph.add("Sigmoid", graph.add("Sub", -np.log(2), graph.add("Abs", z)))
    square = graph.add("Mul", u, u)
    inner = graph.add("Add", graph.add("Mul", square, fifth), third)
    return graph.add("Mul", graph.add("Add", graph.add("Mul", inner, square), first), u)


def _offset(graph: Graph, softplus: str, x: str) -> float:
    """Exporters spell softplus in several ways, so it is recognised by what it computes."""
    values = _evaluate(graph, softplus, {x: _PROBE})
    expect(values.shape == _PROBE.shape, "a function of x")
    offset = float(_PROBE[-1] - values[-1])
    expect(np.allclose(values, np.logaddexp(0, _PROBE - offset), rtol=0, atol=1e-6), "softplus")
    return offset


def _evaluate(graph: Graph, name: str, known: dict[str, NDArray[Any]]) -> NDArray[Any]:
    if name in graph.constants:
        return np.array(_scalar(graph.value(name)))
    if name not in known:
        node = graph.maker(name)
        if node.op == "ConstantOfShape":
            return np.array(0.0)
        expect(node.op in _ELEMENTWISE, "an elementwise operator")
        known[name] = _ELEMENTWISE[node.op](*(_evaluate(graph, i, known) for i in node.inputs))
    return known[name]


def _scalar(value: NDArray[Any]) -> float:
    expect(value.size == 1, "a scalar")
    return float(value.item())
