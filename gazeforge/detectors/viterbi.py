"""The most likely sequence of states, without a Python step for every sample.

The sequence is cut into about sqrt(n) blocks that advance together, first as max-plus matrices
that carry scores across whole blocks, then as the ordinary recursion with back-pointers. The
result is exact.
"""

import math

import numpy as np

from gazeforge.samples.arrays import Array


def viterbi(emission: Array, transition: Array) -> Array:
    """Decode a sequence.

    Args:
        emission: Log scores, as [sample, state].
        transition: Log scores, as [from state, to state].

    Returns:
        Each sample's state on the path with the largest sum of scores.
    """
    length, states = emission.shape
    width = math.isqrt(length - 1) + 1
    blocks = math.ceil(length / width)
    padded = np.zeros((blocks * width, states))
    padded[:length] = emission
    scores = np.ascontiguousarray(padded.reshape(blocks, width, states).transpose(1, 2, 0))
    move = transition[:, :, None]

    best = _entry_scores(scores, move)
    pointers = np.zeros((width, states, blocks), dtype=np.uint8)
    last_step, last_state = (length - 1) % width, 0
    for step in range(width):
        options = best[:, None] + move
        if step == 0:
            options[:, :, 0] = 0  # The first sample follows nothing.
        best = options.max(axis=0)
        is_further = np.ones(best.shape, dtype=bool)
        for option in options[:-1]:  # This finds the first best option quicker than argmax.
            is_further &= option < best
            pointers[step] += is_further
        best += scores[step]
        if step == last_step:
            last_state = int(best[:, -1].argmax())
    pointers[last_step + 1 :, :, -1] = np.arange(states)  # The padding keeps the last state.
    return _follow(pointers, last_state)[:length]


def _follow(pointers: Array, last_state: int) -> Array:
    """Trace each block back from every state that it might end in, then link the blocks."""
    width, states, blocks = pointers.shape
    traces, each_block = np.empty_like(pointers), np.arange(blocks)
    state = np.repeat(np.arange(states)[:, None], blocks, axis=1)
    for step in reversed(range(width)):
        traces[step] = state
        state = pointers[step].take(state * np.intp(blocks) + each_block)
    ends = [last_state]
    for block in range(blocks - 1, 0, -1):
        ends.append(state[ends[-1], block])
    return traces[:, ends[::-1], each_block].T.ravel().astype(np.intp)


def _entry_scores(scores: Array, move: Array) -> Array:
    """The best score of each state on the last sample before each block, as [state, block]."""
    _, states, blocks = scores.shape
    across = move + scores[0]  # [state before the block, state now, block]
    across[:, :, 0] = scores[0, :, 0]
    for step in scores[1:]:
        across = (across[:, :, None] + move).max(axis=1) + step
    entry = np.zeros((states, blocks))
    for block in range(1, blocks):
        entry[:, block] = (entry[:, block - 1, None] + across[:, :, block - 1]).max(axis=0)
    return entry
