"""The passes in their order, and the proof that they changed nothing that matters."""

from copy import deepcopy
from pathlib import Path

import onnx

from quran_demo.recognizers.rewriting import agreement
from quran_demo.recognizers.rewriting.attention import attend_in_place
from quran_demo.recognizers.rewriting.caches import return_new_frames
from quran_demo.recognizers.rewriting.convolution import block_depthwise
from quran_demo.recognizers.rewriting.folding import fold_constants
from quran_demo.recognizers.rewriting.front_end import loop_front_end
from quran_demo.recognizers.rewriting.graph import Graph
from quran_demo.recognizers.rewriting.quantization import remove_rounding, scale_rows
from quran_demo.recognizers.rewriting.scalars import absorb_scalars
from quran_demo.recognizers.rewriting.swoosh import shorten_swoosh
from quran_demo.recognizers.runner import REWRITES, Runner

STRUCTURAL = (
    fold_constants,
    block_depthwise,
    shorten_swoosh,
    absorb_scalars,
    loop_front_end,
    attend_in_place,
    return_new_frames,
)


def rewrite(path: Path) -> bytes:
    """The faster graph. It records how many places each pass changed; a pass may find none."""
    graph = Graph(onnx.load(path))
    trial = agreement.Trial(graph)
    exact = trial.alone(unrounded(graph))
    counts = {each.__name__: each(graph) for each in STRUCTURAL}
    agreement.check_structure(exact, trial.alone(unrounded(graph)))

    counts[scale_rows.__name__] = scale_rows(graph)
    graph.facts[REWRITES] = ", ".join(f"{name} {count}" for name, count in counts.items())
    rewritten = graph.serialize()
    runner = Runner(rewritten)
    alone = trial.alone(runner)
    agreement.check_rounding(exact, trial.alone(Runner(path)), alone)
    agreement.check_independence(alone, trial.in_company(runner))
    return rewritten


def unrounded(graph: Graph) -> Runner:
    copy = deepcopy(graph)
    remove_rounding(copy)
    return Runner(copy.serialize())
