"""Sets lines aside for evaluation when the user names none."""

import numpy as np

from ocrtrain.data.corpus import Corpus

SHARE = 0.05
MOST_LINES = 500
FEWEST_TO_SPLIT = 20


def hold_out(corpus: Corpus) -> tuple[Corpus, Corpus, bool]:
    """Training lines, evaluation lines, and whether pages stayed whole.

    The choice goes by hashes of the content, so neither the seed nor the order of files affects
    it, and lines with the same text end up on the same side.
    """
    table = corpus.table
    wanted = min(MOST_LINES, max(2, round(SHARE * len(corpus))))
    by_page = np.where(table["page_hash"], table["page_hash"], table["text_hash"])
    for keys in (by_page, table["text_hash"], np.arange(len(corpus))):
        units, sizes = np.unique(keys, return_counts=True)
        fitting = np.flatnonzero(sizes <= min(MOST_LINES, max(2 * wanted, len(corpus) // 4)))
        if sizes[fitting].sum() >= wanted or (keys is by_page and len(fitting)):
            totals = np.cumsum(sizes[fitting])
            taken = fitting[(totals - sizes[fitting] < wanted) & (totals <= MOST_LINES)]
            break
    whole_pages = keys is by_page or not table["page_hash"].any()
    return *corpus.split(np.isin(keys, units[taken])), whole_pages
