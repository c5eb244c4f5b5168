"""Converts lines from any source to records, .lstmf or a folder of pairs."""

import logging
from collections.abc import Callable
from pathlib import Path

from ocrtrain.data.audit import describe_cleaning, describe_rejections, require_lines
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.sources import Source
from ocrtrain.data.writing import encode, write_lines
from ocrtrain.options import checked
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import CharacterMap

log = logging.getLogger(__name__)


@checked
def pack(
    source: Source,
    output: PathLike,
    *,
    char_map: PathLike | None = None,
    accept_engine_output: bool = False,
    threads: int | None = None,
    on_page: Callable[[int, int], None] | None = None,
) -> int:
    """Write X.records, X.lstmf, or else a new folder of pairs. Returns the number of lines.

    `on_page` is told how many of how many pages are cut into lines.
    """
    with Workers(threads) as workers:
        corpus = load_corpus(
            source,
            workers,
            CharacterMap.read(char_map),
            ImageCache(0),
            accept_engine_output=accept_engine_output,
            on_page=on_page,
        )
        require_lines(corpus)
        require_not_input(Path(output), [*filter(None, [char_map]), *corpus.intake.inputs])
        if corpus.rejected:
            log.warning(
                "%d left out:%s", len(corpus.rejected), describe_rejections(corpus.rejected)
            )
        if corpus.changes:
            log.info("%s", describe_cleaning(corpus.changes))
        lines = (line._replace(facts=corpus.facts(index)) for index, line in enumerate(corpus))
        return write_lines(workers.ahead(encode, lines, depth=64), Path(output))
