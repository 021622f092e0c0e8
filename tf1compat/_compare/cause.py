"""Finds the first op whose inputs agree and whose output does not, in two graphs that need not be built alike.

The search starts at the value that differs and goes upstream in both graphs at once. It moves by whole statements of
the user's code, since what one call builds varies with the release, and only in the end looks for the op within one.
"""

import bisect
import collections
import functools
import itertools
from pathlib import Path
from typing import Any, Callable, DefaultDict, Dict, Iterable, List, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat._compare import traces
from tf1compat._compare.traces import ROUNDING, Node

#: An input explains a difference if it differs by this share of it, or by so much that rounding cannot be the reason.
_SHARE, _BEYOND_ROUNDING = 0.01, 1e-3
#: Of several causes, those that differ by less come last.
_CLEAR = 1e-4
#: Tensors that are so far apart are no more alike than any two.
_UNRELATED = 0.5


class Pair(NamedTuple):
    here: Node
    reference: Node


class Cause(NamedTuple):
    op: Node
    #: The keys of a difference in the report: the two values, or `problem`.
    facts: Dict[str, Any]
    #: Whether it is the last op, whose output is the very value that was traced.
    is_last: bool = False
    #: Whether both sides run the same kind of op here, and it or one before it is a long sum.
    may_be_rounding: bool = False


def _upstream(start: Node, goes_on: Callable[[Node], bool]) -> List[Node]:
    """`start`, and the inputs of whatever `goes_on`."""
    found, seen = [start], {start}
    for node in found:
        for source in node.inputs if node is start or goes_on(node) else ():
            if source not in seen:
                seen.add(source)
                found.append(source)
    return found


def _is_gradient(node: Node) -> bool:
    return bool(node.gradient_of) or node.place is None


_LIKENESSES = (
    lambda node: (node.place, node.gradient_of is None, node.kind, node.size),
    lambda node: (node.place, node.gradient_of is None, node.size),
    lambda node: (node.place, node.gradient_of is None, node.kind),
    lambda node: (node.gradient_of is None, node.size),
)


class _Search:
    def __init__(self, reference: Iterable[Node]) -> None:
        """`reference` are the results of that side."""
        self._gaps = functools.lru_cache(maxsize=None)(traces.gaps)
        self._alike: DefaultDict[object, List[Node]] = collections.defaultdict(list)
        for result in reference:
            for node in _upstream(result, lambda node: True):
                self._alike[_LIKENESSES[0](node)].append(node)

    def onset(self, pair: Pair) -> Tuple[int, float]:
        """The first run in which the two clearly part, and how far."""
        gaps = self._gaps(*pair) or [0.0]
        least = min(max(gaps) * _SHARE, _BEYOND_ROUNDING)
        return next((number, gap) for number, gap in enumerate(gaps) if gap >= least)

    def _tolerance(self, pair: Pair) -> float:
        return max(ROUNDING, min(self.onset(pair)[1] * _SHARE, _BEYOND_ROUNDING))

    def _agree(self, here: Node, reference: Node, tolerance: float) -> bool:
        is_alike = here.size == reference.size and (
            here.place == reference.place or None in (here.place, reference.place)
        )
        return is_alike and max(self._gaps(here, reference)) <= tolerance

    def _pair_up(
        self, own: Sequence[Node], theirs: Sequence[Node], *likenesses: Callable[[Node], object]
    ) -> List[Pair]:
        """First those that are alike in the first way, then the rest in the next.

        A statement that runs for each layer makes many that are alike. Their values decide, then names, then order.
        """

        def doubt(pair: Pair) -> Tuple[float, bool, int, int]:
            gap = min(self.onset(pair)[1], _UNRELATED)
            return gap, pair.here.name != pair.reference.name, pair.here.order, pair.reference.order

        pairs: List[Pair] = []
        taken: Set[Node] = set()
        for likeness in likenesses:
            groups = collections.defaultdict(list)
            for other in set(theirs) - taken:
                groups[likeness(other)].append(other)
            for pair in sorted(
                (Pair(one, other) for one in set(own) - taken for other in groups[likeness(one)]), key=doubt
            ):
                if taken.isdisjoint(pair):
                    pairs.append(pair)
                    taken.update(pair)
        return pairs

    def _is_mismatched(self, pair: Pair, tolerance: float) -> bool:
        """Whether the reference has this very tensor, as another layer's. Zeros and single numbers recur by chance."""
        alike = self._alike[_LIKENESSES[0](pair.here)] if pair.here.size > 1 and pair.here.length else []
        return bool(pair.here.inputs) and any(self._agree(pair.here, other, tolerance) for other in alike)

    def _precedes(self, source: Pair, pair: Pair) -> bool:
        """In a loop, everything soon differs because everything else does."""
        (own, _), (other, _) = self.onset(pair), self.onset(source)
        is_from_last_iteration = source.here.order >= pair.here.order
        if pair.here.loop and source.here.loop == pair.here.loop and len(source.here.runs) == len(pair.here.runs):
            return other + is_from_last_iteration <= own
        if pair.here.loop and is_from_last_iteration and other < len(source.here.runs) and own < len(pair.here.runs):
            return source.here.runs[other]["offset"] < pair.here.runs[own]["offset"]
        return True

    def _explaining(self, pair: Pair, candidates: Iterable[Pair]) -> List[Pair]:
        tolerance = self._tolerance(pair)
        differing = (one for one in candidates if self.onset(one)[1] > tolerance)
        return [one for one in differing if self._precedes(one, pair) and not self._is_mismatched(one, tolerance)]

    def _settled(self, own: List[Node], theirs: List[Node], tolerance: float) -> Set[Node]:
        """Those that agree with any on the other side. Only tensors of about the same length are tried."""
        settled, margin = set(), 1 + 2 * max(tolerance, traces.HALF_PRECISION)
        for nodes, others in ((own, theirs), (theirs, own)):
            others = sorted(others, key=lambda node: (node.size, node.length))
            keys = [(node.size, node.length) for node in others]
            for node in nodes:
                low = bisect.bisect_left(keys, (node.size, node.length / margin))
                high = bisect.bisect_right(keys, (node.size, node.length * margin))
                if any(self._agree(node, other, tolerance) for other in others[low:high]):
                    settled.add(node)
        return settled

    def _in_doubt(self, pair: Pair) -> Tuple[List[Node], List[Node]]:
        """On each side, what leads to `pair` and has no equal: within its statement, and what that is handed."""
        own, theirs = (_upstream(end, end.shares_statement) for end in pair)
        settled = self._settled(own, theirs, self._tolerance(pair))

        def above(end: Node) -> List[Node]:
            reached = _upstream(end, lambda node: end.shares_statement(node) and node not in settled)
            return [node for node in reached[1:] if node not in settled]

        return above(pair.here), above(pair.reference)

    def _statements_before(self, pair: Pair) -> List[Pair]:
        """The values that other statements hand to the one that made `pair`, and that explain its difference."""
        own, theirs = (
            [node for node in nodes if not end.shares_statement(node)] for end, nodes in zip(pair, self._in_doubt(pair))
        )
        found = self._pair_up(own, theirs, *_LIKENESSES)
        if pair.here.place != pair.reference.place:
            # One side may go through a statement that the other lacks.
            found += self._pair_up(own, [pair.reference], _LIKENESSES[1]) + self._pair_up(
                [pair.here], theirs, _LIKENESSES[1]
            )
        return self._explaining(pair, found)

    def _ops_before(self, pair: Pair) -> List[Pair]:
        """Its inputs that explain it. Where the graphs are built differently, namesakes farther up stand in."""
        tolerance, own, theirs = self._tolerance(pair), list(pair.here.inputs), list(pair.reference.inputs)
        for one, other in itertools.product(pair.here.inputs, pair.reference.inputs):
            if one in own and other in theirs and self._agree(one, other, tolerance):
                own.remove(one)
                theirs.remove(other)
        if pair.here.kind == pair.reference.kind and len(own) == len(theirs):
            return self._explaining(pair, self._pair_up(own, theirs, *_LIKENESSES))
        own, theirs = [*self._in_doubt(pair)[0], pair.here], _upstream(pair.reference, pair.reference.shares_statement)
        namesakes = self._pair_up(own, theirs, lambda node: (node.place, node.name))
        return self._explaining(pair, [one for one in namesakes if one != pair and one.here.size == one.reference.size])

    def _first(self, start: Pair, before: Callable[[Pair], List[Pair]]) -> Pair:
        """Of the pairs upstream that nothing explains, the one that was made first."""
        reached, seen, ends = [start], {start}, []
        for pair in reached:
            sources = before(pair)
            ends += [] if sources else [pair]
            reached += [source for source in sources if source not in seen]
            seen.update(sources)

        def rank(pair: Pair) -> Tuple[float, int]:
            return -min(self.onset(pair)[1], _CLEAR), pair.here.order

        return min(ends or reached, key=rank)

    def _one_sided_gradient(self, pair: Pair, result: Pair) -> Optional[Cause]:
        """Where a gradient that only one side hands to `pair` branches off, as at a `stop_gradient` in the other."""
        handed = [
            [node for node in nodes if node.gradient_of and not end.shares_statement(node)]
            for end, nodes in zip(pair, self._in_doubt(pair))
        ]
        if all(handed) or not any(handed):
            return None
        side = 0 if handed[0] else 1
        start, others = handed[side][0], _upstream(result[1 - side], lambda node: True)
        settled = self._settled(_upstream(start, _is_gradient), others, self._tolerance(pair))
        branch = _upstream(start, lambda node: _is_gradient(node) and node not in settled)
        own = [node for node in branch if node.gradient_of and node.inputs and node not in settled]
        first = min(own or [start], key=lambda node: node.order)
        return Cause(first, {"problem": f"is passed back only {('here', 'in the reference')[side]}"})

    def cause(self, result: Pair) -> Cause:
        statement = self._first(result, self._statements_before)
        one_sided = self._one_sided_gradient(statement, result)
        if one_sided:
            return one_sided
        pair = self._first(statement, self._ops_before)
        if pair.here.place != pair.reference.place:
            # Our value is what the reference has before it goes through one more statement.
            upstream = _upstream(pair.reference, pair.reference.shares_statement)
            if any(self._agree(pair.here, node, self._tolerance(pair)) for node in upstream[1:]):
                return Cause(pair.reference, {"problem": "is computed only in the reference"})
        number = self.onset(pair)[0]
        facts = traces.values(*pair, number)
        facts["iteration"] = number if len(pair.here.runs) > 1 else None
        follows_long_sum = any(node.is_long_sum for node in _upstream(pair.here, lambda node: True))
        return Cause(pair.here, facts, pair == result, follows_long_sum and pair.here.kind == pair.reference.kind)


def _stand_in(result: Node) -> Node:
    """A fetched tensor is in the trace twice: as the result, and as itself."""
    return next((node for node in result.inputs if node.name == result.name), result)


def find(here: Path, reference: Path, relative: float = 0.0) -> Optional[Cause]:
    """From the folders of two traced runs. None if they lack the known difference, whose size is `relative`."""
    own, theirs = list(traces.read(here)), list(traces.read(reference))
    search, pairs, lonely = _Search(one.result for one in theirs), [], []
    for trains in (True, False):
        results = ([_stand_in(one.result) for one in side if one.trains == trains] for side in (own, theirs))
        for one, other in itertools.zip_longest(*results):
            if one and other:
                pairs.append(Pair(one, other))
            else:
                lonely.append(Cause(one or other, {"problem": f"runs only {'here' if one else 'in the reference'}"}))
    worst = max((search.onset(pair)[1] for pair in pairs), default=0.0)
    if worst <= max(ROUNDING, min(relative, 1) / 4):
        return lonely[0] if lonely else None
    return search.cause(next(pair for pair in pairs if search.onset(pair)[1] >= worst * _SHARE))
