"""From the columns' vectors to the codes, and back: LSTMs along the lines, the softmax and CTC."""

from typing import NamedTuple

from ocrtrain.compiled.arena import Arena, floats, floats_at, integers
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Indices, Matrix, Row, Stack, Table
from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, clear, copy_row, multiply
from ocrtrain.compiled.simd import LANES
from ocrtrain.engines.cpu.kernels import lstm
from ocrtrain.engines.cpu.kernels.activations import softmax_into
from ocrtrain.engines.cpu.kernels.ctc import ctc
from ocrtrain.engines.cpu.kernels.sampling import first_lot, is_taken, next_lot, row_size
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan, lay_out


class Lstm(NamedTuple):
    weights: lstm.Packed
    leftwards: bool
    is_trained: bool


class Output(NamedTuple):
    onward: Stack  # the packed weights
    rounded: bool  # whether those are in the words of `fixed_point`
    back: Stack  # the weights, transposed and without the bias
    null: int
    # The threshold for sampling the steps, as a multiple of their gradients' mean size.
    sure_from: float


class Lines(NamedTuple):
    """Their steps lie end to end, and so do their labels."""

    places: Table  # (lines, 3), as `lay_out` takes them
    labels: Indices
    label_bounds: Indices  # (lines + 1,)
    # The results. Learning turns the probabilities into their gradient.
    probabilities: Matrix  # (steps, classes)
    best_codes: Indices  # (steps,)
    figures: Matrix  # (lines, 3): the loss, rms and delta of `LineResult`


@inlined
def _largest_at(chances: Row) -> int:
    best, largest = 0, chances[0]
    for code in range(len(chances)):
        if chances[code] > largest:
            best, largest = code, chances[code]
    return best


@shared_kernel
def _score(lines: Lines, null: int, arena: Arena) -> None:
    for i in range(len(lines.places)):
        start, count = lines.places[i, 0], lines.places[i, 2]
        steps = lines.probabilities[start : start + count]
        for t in range(count):
            lines.best_codes[start + t] = _largest_at(steps[t])
        labels = lines.labels[lines.label_bounds[i] : lines.label_bounds[i + 1]]
        loss, squares, large = ctc(steps, labels, null, arena), 0.0, 0
        for t in range(count):
            for error in steps[t]:
                squares, large = squares + error * error, large + (abs(error) >= 0.5)
        lines.figures[i, 0], lines.figures[i, 1] = loss, (squares / steps.size) ** 0.5
        lines.figures[i, 2] = large / count


@shared_kernel
def _sample_steps(errors: Matrix, sure_from: float, d_totals: Matrix, steps: Indices) -> int:
    """Puts the chosen rows of `errors` at the top of `d_totals`, notes their steps, counts them."""
    mean_size, taken = 0.0, 0
    for step in range(len(errors)):
        copy_row(d_totals, step, 0, errors, step, errors.shape[1])
        mean_size += row_size(d_totals, step) / len(errors)
    lot = first_lot(mean_size)
    for step in range(len(errors)):
        lot = next_lot(lot)
        if is_taken(d_totals, step, row_size(d_totals, step), sure_from * mean_size, lot):
            copy_row(d_totals, taken, 0, d_totals, step, d_totals.shape[1])
            steps[taken], taken = step, taken + 1
    return taken


@shared_kernel
def _output(
    output: Output,
    lines: Lines,
    values: Matrix,
    rows: Indices,
    d_values: Matrix,
    gradient: Row,
    arena: Arena,
) -> None:
    (count, classes), inputs = lines.probabilities.shape, values.shape[1]
    width = -(-classes // LANES) * LANES
    sources, totals = floats(arena, (count, 1 + inputs)), floats(arena, (count, width))
    for step in range(count):
        sources[step, 0] = 1
        copy_row(sources, step, 1, values, rows[step], inputs)
    lstm.product(totals, sources, output.onward, output.rounded, add=False, turn=0, arena=arena)
    softmax_into(lines.probabilities, totals[:, :classes], floats(arena, (1, width)))
    if not len(gradient):
        return
    _score(lines, output.null, arena)
    steps, d_weights = integers(arena, (count,)), floats(arena, (1 + inputs, width))
    taken = _sample_steps(lines.probabilities, output.sure_from, totals, steps)
    d_totals, sources = totals[:taken], sources[:taken]
    for i in range(taken):
        copy_row(sources, i, 1, values, rows[steps[i]], inputs)
    clear(d_weights)
    add_outer_products(d_weights, sources, d_totals, floats(arena, STAGING_SHAPE))
    unpadded = floats_at(gradient.ctypes.data, (1 + inputs, classes))
    for row in range(1 + inputs):
        copy_row(unpadded, row, 0, d_weights, row, classes)
    d_inputs = sources[:, 1:]
    multiply(d_inputs, d_totals[:, :classes], output.back, add=False, last_first=False)
    clear(d_values)
    for i in range(taken):
        copy_row(d_values, rows[steps[i]], 0, d_inputs, i, inputs)


class _Layer(NamedTuple):
    """What a pass keeps of one LSTM."""

    plan: Plan
    trace: lstm.Trace
    d_hidden: Matrix


@inlined
def _layer(lines: Lines, weights: lstm.Packed, goes_back: bool, arena: Arena) -> _Layer:
    steps = len(lines.probabilities)
    plan = Plan(
        sources=integers(arena, (steps,)),
        steps=integers(arena, (steps + 1,)),
        groups=integers(arena, ((len(lines.places) - 1) // GROUP_SIZE + 2,)),
    )
    trace = lstm.empty_trace(steps, weights, goes_back, arena)
    return _Layer(plan, trace, floats(arena, (steps, weights.states)))


@inlined
def run(
    lstms: tuple[Lstm, ...],
    output: Output,
    lines: Lines,
    summaries: Matrix,
    d_summaries: Matrix,
    gradient: Row,
    arena: Arena,
) -> None:
    """Through the LSTMs and the output, and back to `d_summaries` as far as layers are trained.

    `gradient` gets the matrices of these layers, end to end. If it is empty, lines are only read.
    """
    rows, marks = integers(arena, (len(summaries),)), integers(arena, (len(lstms),))
    for step in range(len(rows)):
        rows[step] = step
    values, d_values, end, learning = summaries, d_summaries, 0, len(gradient) > 0
    for index in range(len(lstms)):
        weights, marks[index] = lstms[index].weights, arena.used[0]
        layer = _layer(lines, weights, learning, arena)
        lay_out(lines.places, rows, lstms[index].leftwards, layer.plan, arena)
        lstm.forward(values, layer.plan, weights, layer.trace, arena)
        end += (1 + values.shape[1] + weights.states) * 4 * weights.states
        values, d_values = layer.trace.hidden, layer.d_hidden
    _output(output, lines, values, rows, d_values, gradient[end:], arena)
    for index in range(len(lstms) - 1, -1, -1):
        if not (lstms[index].is_trained and learning):
            break
        # Taking the same arrays again finds them as they were left.
        values, d_values, arena.used[0] = summaries, d_summaries, marks[max(index - 1, 0)]
        if index:
            below = _layer(lines, lstms[index - 1].weights, learning, arena)
            values, d_values = below.trace.hidden, below.d_hidden
        weights = lstms[index].weights
        layer = _layer(lines, weights, learning, arena)
        shape = 1 + values.shape[1] + weights.states, 4 * weights.states
        end -= shape[0] * shape[1]
        d_weights = floats_at(gradient[end:].ctypes.data, shape)
        clear(d_values)
        clear(d_weights)
        gradients = lstm.Gradients(hidden=layer.d_hidden, values=d_values, weights=d_weights)
        lstm.backward(values, layer.plan, weights, layer.trace, gradients, arena)
