"""Tells whether two texts say nearly the same. It never judges whether they contradict."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from daimon_ls.model.search.terms import fold, is_unspaced

_LEAST_SHARED = 0.75  # of all the words that the two texts have
_MOST_EXTRA = 4  # words that one has and the other lacks, however long they are
_TOKEN = r"(?<!\w)[-+.]?\d+(?:[.,:/-]\d+)*|\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[a-z]+)?|[<>!=]=|[<>=%$€£]"
_TOKEN += r"|!(?=\w)"  # an exclamation mark that ends a sentence changes nothing


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


_FILLERS = _words(
    "a an the we we'll our us i it it's its is are be been was were will shall should must do does"
    " to of at in on for by as that this with please just always"
    " el la los las de del un una der die das le les"
)
_NEGATIONS = _words(
    "not no never none nothing nobody neither nor without cannot dont doesnt cant wont isnt non"
    " avoid stop except unless off disable disabled forbid forbidden drop remove skip"
    " nunca jamás sin ni nada ningún ninguna tampoco não nem sem ne pas jamais sans aucun mai senza"
    " nicht kein keine keinen nie niemals ohne niet geen nooit zonder ikke inte ingen aldri aldrig"
    " ei nu bez değil yok asla không tidak jangan не нет ни без никогда нельзя δεν μην لا لن नहीं"
    " 不 没 沒 无 無 非 别 勿 未 禁 안 않 못 없"
)
_NUMBER_NAMES = fold(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
).split()
_NUMBERS = {name: str(value) for value, name in enumerate(_NUMBER_NAMES)}
_QUANTITIES = _words(
    "thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half dozen"
    " once twice double triple first second third fourth fifth last"
    " uno dos tres cuatro cinco seis siete ocho nueve diez cien mil deux trois quatre cinq"
    " zwei drei vier fünf zehn один два три четыре пять 一 二 两 三 四 五 六 七 八 九 十 百 千 万"
)
# The words on the two sides of one of these cannot change places, as in "tabs over spaces".
_DIRECTED = _words("over before after than instead from to into then with by") | _NEGATIONS


class _Gist(NamedTuple):
    exact: tuple[tuple[str, ...], tuple[str, ...]]  # its numbers and its negations, in order
    words: frozenset[str]
    in_order: tuple[str, ...]  # with the small words


def _stem(word: str) -> str:
    """Return the word without a common English ending, so that `capped` is `cap`."""
    if len(word) <= 3 or word in _FILLERS or word in _DIRECTED:
        return word
    bare = re.sub(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$", "", re.sub(r"ie[sd]$", "y", word))
    return bare[:-1] if len(bare) > 3 and bare[-1] == bare[-2] else bare


@lru_cache(maxsize=4096)
def _gist(text: str) -> _Gist:
    numbers, negations, in_order = [], [], []
    for token in re.findall(_TOKEN, fold(text)):
        for word in token if is_unspaced(token) else [_NUMBERS.get(token, token)]:
            if word.endswith("n't") or word in ("not", "never", "cannot", "dont"):
                word = "not"
            if word in _NEGATIONS:
                negations.append(word)
            elif word in _QUANTITIES or not word[0].isalpha():
                numbers.append(word)
            in_order.append(_stem(word) if word[0].isalpha() else word)
    exact = tuple(numbers), tuple(negations)
    return _Gist(exact, frozenset(in_order) - _FILLERS, tuple(in_order))


def _swaps_sides(one: _Gist, other: _Gist) -> bool:
    for word in _DIRECTED.intersection(one.in_order, other.in_order):
        (before, after), (other_before, other_after) = _sides(one, word), _sides(other, word)
        if before & other_after and after & other_before:
            return True
    return False


def _sides(gist: _Gist, word: str) -> tuple[set[str], set[str]]:
    at = gist.in_order.index(word)
    before, after = set(gist.in_order[:at]), set(gist.in_order[at + 1 :])
    return before - after - _FILLERS, after - before - _FILLERS


def _are_alike(one: _Gist, other: _Gist) -> bool:
    fewer, more = sorted((one.words, other.words), key=len)
    # A word in place of another, such as MySQL for Postgres, makes a different statement.
    if one.exact != other.exact or not fewer or not fewer <= more:
        return False
    is_near = len(fewer) >= _LEAST_SHARED * len(more) and len(more - fewer) <= _MOST_EXTRA
    return is_near and not _swaps_sides(one, other)


def nearly_same(text: str, other: str) -> bool:
    """Tell whether one text has the other's words, in any form and order, and few more.

    Texts that differ in a number or a negation never do.
    """
    return _are_alike(_gist(text), _gist(other))


def groups(texts: Sequence[str]) -> list[list[int]]:
    """Return the positions of the texts that repeat one another, each group with its first.

    A text is compared only with those that share two of its rarest words, so the time is linear.
    """
    gists = list(map(_gist, texts))
    counts = Counter(word for gist in gists for word in gist.words)
    firsts: defaultdict[object, list[int]] = defaultdict(list)
    found: dict[int, list[int]] = {}
    for at, gist in enumerate(gists):
        spare = min(_MOST_EXTRA, int(len(gist.words) * (1 - _LEAST_SHARED)))
        rarest = sorted(gist.words, key=lambda word: (counts[word], word))[: spare + 2]
        keys = [(gist.exact, *pair) for pair in combinations(rarest, min(2, len(rarest)))]
        near = sorted({first for key in keys for first in firsts[key]})
        first = next((first for first in near if _are_alike(gists[first], gist)), at)
        found.setdefault(first, []).append(at)
        for key in keys if first == at else ():
            firsts[key].append(at)
    return [group for group in found.values() if len(group) > 1]


def matcher(text: str) -> Callable[[str], bool]:
    """Return `nearly_same` for one text, which rules out most others without analysing them."""
    gist = _gist(text)
    starts = [w.removesuffix("y") for w in gist.words - _NEGATIONS if w.isalpha()]
    least = len(starts) - (1 - _LEAST_SHARED) * len(gist.words)

    def is_alike(other: str) -> bool:
        folded = fold(other)
        return sum(start in folded for start in starts) >= least and _are_alike(gist, _gist(other))

    return is_alike
