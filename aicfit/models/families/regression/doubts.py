"""What a user would want to know of the rows and levels that a regression has used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from aicfit.errors import Notice
from aicfit.models.families.regression.terms import Term
from aicfit.read.dataset import Dataset
from aicfit.wording import listed, option, quoted


def doubts(dataset: Dataset, terms: Sequence[Term]) -> Iterator[Notice]:
    census = dataset.census
    for term in terms:
        if census.blanks[term.column] > census.used:
            cure = option("omit", term.name)
            yield Notice("sparse_predictor", f"{quoted(term.column)} costs more rows than are left. Try {cure}.")
        if lost := [quoted(it) for it in census.levels.get(term.column, {}).values() if it not in term.levels]:
            yield Notice("lost_levels", f"No complete row has {listed(lost, 5, 'or')} in {quoted(term.column)}.")
        for alike in _alike(term.levels):
            yield Notice("similar_levels", f"{listed(alike)} are different levels of {quoted(term.column)}.")


def _alike(levels: Sequence[str]) -> list[list[str]]:
    """Words that differ only in letter case. Short codes such as Aa and aa do so on purpose."""
    spellings = defaultdict(list)
    for level in levels:
        spellings[level.casefold()].append(quoted(level))
    return [some for word, some in spellings.items() if len(some) > 1 and len(word) > 2]
