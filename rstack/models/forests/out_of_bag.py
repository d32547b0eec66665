"""What each tree says of the rows that it did not see: votes, errors and permutation importance."""

from typing import NamedTuple

import numpy as np

from rstack.core.arrays import Array, Bools, Floats, Ints
from rstack.models.forests.draws import elect, skip, take
from rstack.models.trees.inner import inner, inner_view, outer
from rstack.models.trees.record import LEAF, Nodes, leaf_of


class Unseen(NamedTuple):
    """The running account of a forest. A regression has no `cutoff` and no columns of `votes`.

    Columns of `x` are permuted in place, and put back.
    """

    x: Floats
    y: Floats
    cutoff: Floats
    times: Ints
    votes: Floats
    predicted: Floats
    errors: Floats
    """After each tree: the error rate overall and in each class, or the mean squared error."""
    permutations: int
    loss_sums: Floats
    """The rise in loss when a column is permuted, in each class and then overall, summed over trees."""
    loss_squares: Floats
    rows: Ints
    draws: Ints
    """How many uniforms the election of each row takes."""
    is_tied: Bools
    scores: Floats
    tallies: Floats
    is_used: Bools
    held: Floats
    shuffled: Floats


def unseen_of(x: Floats, y: Array, cutoff: Floats, trees: int, permutations: int) -> Unseen:
    (n, p), classes = x.shape, len(cutoff)
    return Unseen(
        x,
        y.astype(np.float64),
        cutoff,
        times=np.zeros(n, dtype=np.int64),
        votes=np.zeros((n, classes)),
        predicted=np.zeros(n),
        errors=np.zeros((trees, classes + 1)),
        permutations=permutations,
        loss_sums=np.zeros((p, classes + 1)),
        loss_squares=np.zeros((p, classes + 1)),
        rows=np.empty(n + 1, dtype=np.int64),
        draws=np.zeros(n, dtype=np.int64),
        is_tied=np.zeros(n, dtype=np.bool_),
        scores=np.empty(classes),
        tallies=np.empty((3, classes + 1)),
        is_used=np.empty(p, dtype=np.bool_),
        held=np.empty(n),
        shuffled=np.empty(n),
    )


@inner_view
def rows_left_out(unseen: Unseen, counts: Array) -> Ints:
    found = 0
    for row in range(len(counts)):
        unseen.rows[found] = row
        found += counts[row] == 0
    return unseen.rows[:found]


@inner
def add_means(unseen: Unseen, tree: Nodes, rows: Ints, errors: Floats) -> None:
    for row in rows:
        earlier = unseen.times[row]
        unseen.times[row] += 1
        value = tree.value[leaf_of(tree, 0, unseen.x, row)]
        unseen.predicted[row] = (earlier * unseen.predicted[row] + value) / (earlier + 1)
    squares, judged = 0.0, 0
    for row in range(len(unseen.y)):
        squares += (unseen.times[row] > 0) * (unseen.y[row] - unseen.predicted[row]) ** 2
        judged += unseen.times[row] > 0
    errors[0] = squares / judged


@inner
def add_votes(unseen: Unseen, tree: Nodes, rows: Ints, errors: Floats, state: Array) -> None:
    """R elects every row again after each tree. Only a tie needs its draws; the rest are stepped over."""
    for row in rows:
        unseen.times[row] += 1
        unseen.votes[row, int(tree.value[leaf_of(tree, 0, unseen.x, row)])] += 1
    for row in rows:
        _foresee_election(unseen, row)
    judged, owed = unseen.tallies[0], 0
    for k in range(len(judged)):
        judged[k] = 0.0
    for row in range(len(unseen.y)):
        if unseen.is_tied[row]:
            skip(state, owed)
            _weigh(unseen.votes[row], unseen.times[row], unseen.cutoff, unseen.scores)
            unseen.predicted[row], owed = elect(unseen.scores, state), 0
        else:
            owed += unseen.draws[row]
        if unseen.times[row]:
            judged[int(unseen.y[row]) + 1] += 1
            errors[int(unseen.y[row]) + 1] += unseen.predicted[row] != unseen.y[row]
    skip(state, owed)
    for k in range(1, len(judged)):
        errors[0], judged[0] = errors[0] + errors[k], judged[0] + judged[k]
        errors[k] /= judged[k]
    errors[0] /= judged[0]


@inner
def _weigh(votes: Floats, voters: int, cutoff: Floats, scores: Floats) -> None:
    for k in range(len(cutoff)):
        scores[k] = votes[k] / voters / cutoff[k]


@inner
def _foresee_election(unseen: Unseen, row: int) -> None:
    _weigh(unseen.votes[row], unseen.times[row], unseen.cutoff, unseen.scores)
    best, last_leader, first_leader, draws = 0.0, 0, 0, 0
    for k in range(len(unseen.scores)):
        score = unseen.scores[k]
        draws += score >= best
        last_leader = max(last_leader, k * (score >= best))
        first_leader = max(first_leader, k * (score > best))
        best = max(best, score)
    unseen.predicted[row], unseen.draws[row] = first_leader, draws
    unseen.is_tied[row] = first_leader != last_leader


@outer
def elect_rows(
    votes: Floats, trees: int, cutoff: Floats, scores: Floats, state: Array, winners: Ints
) -> None:
    for row in range(len(votes)):
        _weigh(votes[row], trees, cutoff, scores)
        winners[row] = elect(scores, state)


@outer
def add_importance(unseen: Unseen, tree: Nodes, size: int, rows: Ints, state: Array) -> None:
    """Permute each column that the tree uses among its unseen rows, and add the rise in their loss."""
    sizes, before, after = unseen.tallies[0], unseen.tallies[1], unseen.tallies[2]
    for column in range(len(unseen.is_used)):
        unseen.is_used[column] = False
    for node in range(size):
        if tree.column[node] != LEAF:
            unseen.is_used[tree.column[node]] = True
    for k in range(len(sizes)):
        sizes[k], before[k] = 0.0, 0.0
    sizes[-1] = len(rows)
    for row in rows[: len(rows) if len(unseen.cutoff) else 0]:
        sizes[int(unseen.y[row])] += 1
    _add_losses(unseen, tree, rows, before)
    for column in range(len(unseen.is_used)):
        if unseen.is_used[column]:
            _permuted_losses(unseen, tree, rows, column, after, state)
            for k in range(len(sizes)):
                rise = (after[k] / unseen.permutations - before[k]) / max(sizes[k], 1)
                unseen.loss_sums[column, k] += rise
                unseen.loss_squares[column, k] += rise * rise


@inner
def _permuted_losses(
    unseen: Unseen, tree: Nodes, rows: Ints, column: int, losses: Floats, state: Array
) -> None:
    for k in range(len(losses)):
        losses[k] = 0.0
    for i in range(len(rows)):
        unseen.held[i] = unseen.shuffled[i] = unseen.x[rows[i], column]
    for _ in range(unseen.permutations):
        for remaining in range(len(rows), 0, -1):
            unseen.x[rows[remaining - 1], column] = take(unseen.shuffled, remaining, state)
        _add_losses(unseen, tree, rows, losses)
    for i in range(len(rows)):
        unseen.x[rows[i], column] = unseen.held[i]


@inner
def _add_losses(unseen: Unseen, tree: Nodes, rows: Ints, losses: Floats) -> None:
    for row in rows:
        miss = tree.value[leaf_of(tree, 0, unseen.x, row)] - unseen.y[row]
        if len(unseen.cutoff):
            losses[int(unseen.y[row])] += miss != 0
            losses[-1] += miss != 0
        else:
            losses[0] += miss * miss
