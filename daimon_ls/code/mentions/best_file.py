"""Picks the one file that a note is about, among those that it names or that were in progress."""

from collections.abc import Collection

from daimon_ls.code.catalog.file_names import is_prose, is_test
from daimon_ls.code.mentions import sentence
from daimon_ls.code.mentions.fit import Fit
from daimon_ls.code.mentions.resolve import Strength
from daimon_ls.code.mentions.sentence import LinkCandidate

# A file's score is how well the note's words fit it, from about 0 to 1, with these added.
_SUBJECT, _AFTER_IN, _IN_PROGRESS = 0.6, 0.4, 0.15
_NAMED = {Strength.HINT: 0.0, Strength.NAME: 0.05, Strength.EXPLICIT: 0.1}
_WRONG_KIND = -0.3  # a test for a note that is not about tests, or the reverse
_PROSE = -0.15
_ENOUGH, _MARGIN = 0.52, 0.04
_FEWEST_WORDS = 2


def best_file(
    fit: Fit,
    text: str,
    candidates: list[LinkCandidate],
    subject: list[LinkCandidate],
    in_progress: Collection[str],
) -> str | None:
    """Return the file that the note is most likely about, or None if that is unclear.

    `candidates` are the places that its names refer to, and `subject` are those that its opening
    name may refer to.
    """
    named, opening = (
        {each.link.path: each for each in found[::-1]} for found in (candidates, subject)
    )
    if len(opening) == 1 and opening.keys() <= named.keys():
        return next(iter(opening))
    weights, of_tests = fit.weights(text), sentence.is_of_tests(text)
    scores = {}
    for path in sorted({*named, *opening, *in_progress}):
        scores[path] = fit.of_file(weights, path)
        if path in opening:
            scores[path] += _SUBJECT
        if path in in_progress:
            scores[path] += _IN_PROGRESS
        if path in named:
            scores[path] += _naming_bonus(named[path], text)
        elif is_prose(path):
            scores[path] += _PROSE
        if is_test(path) != of_tests and path not in opening:
            scores[path] += _WRONG_KIND
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    is_enough = scores[best] >= _ENOUGH
    is_clear = all(scores[best] - scores[path] >= _MARGIN for path in others)
    if best in named:
        is_untouched = in_progress and best not in in_progress
        is_in_passing = is_untouched and sentence.is_aside(named[best], text)
        return best if is_enough or not is_in_passing else None
    if best in opening:
        words = fit.shared(weights, best)
        is_told_apart = all(words > fit.shared(weights, p) > 0 for p in opening if p != best)
        is_sure = is_clear and is_told_apart and sentence.starts_with(opening[best].written, text)
        if best in in_progress or is_sure:
            return best
    elif is_enough and is_clear and fit.shared(weights, best) >= _FEWEST_WORDS:
        return best
    # The words suggest another file, but too weakly to overrule a name.
    firm = (path for path in others if path in named and not sentence.is_aside(named[path], text))
    return next(firm, None)


def clear_best(fit: Fit, text: str, paths: Collection[str]) -> str | None:
    """Return the file that the note's words fit clearly better than the others, if any."""
    weights = fit.weights(text)
    ranked = sorted(((fit.of_file(weights, path), path) for path in paths), reverse=True)
    is_clear = ranked and all(ranked[0][0] - score >= _MARGIN for score, _ in ranked[1:])
    return ranked[0][1] if is_clear else None


def _naming_bonus(found: LinkCandidate, text: str) -> float:
    """Return what a file gains from the way in which the note names it."""
    is_place = sentence.follows_in(found.written, text) and not is_test(found.link.path)
    return _NAMED[found.strength] + (_AFTER_IN if is_place else 0)
