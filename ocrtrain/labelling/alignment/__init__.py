"""An existing text becomes ground truth: each line's draft is found in it, and takes its wording.

reference, markup   the text, as one long row without the marks that no printer set
seeds, placing      roughly where in it each line is
misreading, breaks  how this model misreads this book and how it is divided, from those places
edges, matching     exactly where each line starts and ends
labelling, hyphens  the label, with the hyphen that is printed

It knows only strings. `labelling.weighing` then asks the image whether each label is right.
"""

from ocrtrain.labelling.alignment.aligner import UnrelatedTextError, align
from ocrtrain.labelling.alignment.reference import MAX_TEXT_BYTES, Reference, load_reference
from ocrtrain.labelling.alignment.result import AlignedLine, Alignment, Convention, Doubt

__all__ = [
    "MAX_TEXT_BYTES",
    "AlignedLine",
    "Alignment",
    "Convention",
    "Doubt",
    "Reference",
    "UnrelatedTextError",
    "align",
    "load_reference",
]
