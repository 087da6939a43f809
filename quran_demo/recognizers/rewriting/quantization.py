"""The int8 products, whose inputs are rounded to 8 bits as the graph runs."""

from functools import cache

import numpy as np

from quran_demo.recognizers.rewriting.graph import Graph, Node, expect

_STEP = 1 / 127
_ZERO = np.uint8(128)


def scale_rows(graph: Graph) -> int:
    """Round each frame by its own largest value, so that no stream affects another.

    The exported graph takes one scale from the whole batch. The weights stay as they are.
    """

    @cache
    def rounded(x: str) -> tuple[str, str]:
        largest = graph.add("ReduceMax", graph.add("Abs", x), axes=[-1])
        # A row of zeros divides to NaN and rounds to anything, which its scale makes zero again.
        return graph.add("QuantizeLinear", graph.add("Div", x, largest), _STEP, _ZERO), largest

    def product(graph: Graph, last: Node) -> str:
        integers = graph.maker(graph.maker(last.inputs[0], "Cast").inputs[0], "MatMulInteger")
        _, weight_scale = graph.with_constant(graph.maker(last.inputs[1], "Mul"))
        inputs, weights, _, weight_zero = integers.inputs
        rows, largest = rounded(graph.maker(inputs, "DynamicQuantizeLinear").inputs[0])
        scales = largest, weight_scale * _STEP
        return graph.add("MatMulIntegerToFloat", rows, weights, *scales, _ZERO, weight_zero)

    count = graph.rewrite("Mul", product)
    expect(not graph.nodes("DynamicQuantizeLinear"), "no scale that a batch would share")
    return count


def remove_rounding(graph: Graph) -> int:
    """The same weights on unrounded inputs: slow, but free of the noise that would hide a fault."""
    heard = graph.heard()

    def product(graph: Graph, integers: Node) -> str:
        expect(integers.output in heard, "a product that is not constant")
        inputs, weights, _, zero = integers.inputs
        rounding = graph.maker(inputs, "DynamicQuantizeLinear")
        exact = graph.add("Div", rounding.inputs[0], rounding.outputs[1])
        return graph.add("MatMul", exact, graph.value(weights) - np.float32(graph.value(zero)))

    return graph.rewrite("MatMulInteger", product)
