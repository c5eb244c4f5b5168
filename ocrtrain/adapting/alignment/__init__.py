"""An existing text becomes ground truth: each line's draft is found in it, and takes its wording.

reference, markup   the text, as one long row without the marks that no printer set
seeds, placing      roughly where in it each line is
misreading, breaks  how this model misreads this book and how it is divided, from those places
edges, matching     exactly where each line starts and ends
labelling, hyphens  the label, with the hyphen that is printed
checks, spelling    whether the label says what is in the image
conventions         where the text's habits differ from the print's
"""

from ocrtrain.adapting.alignment.aligner import UnrelatedTextError, align, align_folder
from ocrtrain.adapting.alignment.reference import MAX_TEXT_BYTES, Reference, load_reference
from ocrtrain.adapting.alignment.result import AlignedLine, Alignment, Doubt

__all__ = [
    "MAX_TEXT_BYTES",
    "AlignedLine",
    "Alignment",
    "Doubt",
    "Reference",
    "UnrelatedTextError",
    "align",
    "align_folder",
    "load_reference",
]
