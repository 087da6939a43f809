"""The caches, most of which are the latest frames of something."""

from quran_demo.recognizers.rewriting.graph import Graph, Node, expect


def leave_caches_untrimmed(graph: Graph) -> int:
    """Return old and new frames together. The caller keeps a view of the end, and not a copy."""
    return graph.rewrite("Slice", _untrimmed)


def _untrimmed(graph: Graph, tail: Node) -> str:
    joined = graph.maker(tail.inputs[0], "Concat")
    cache, (axis, start, end) = joined.inputs[0], graph.bounds(tail)
    output = f"new_{cache}"
    expect(output in graph.outputs, "a cache")
    expect(tail.output in (output, graph.maker(output).inputs[0]), "the cache's next value")
    length = graph.shapes[joined.output][axis]
    expect((start, end) == (length - graph.shapes[cache][axis], length), "the latest frames")
    return joined.output
