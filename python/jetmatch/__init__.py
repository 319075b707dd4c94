"""Place brain sections in an atlas, and compare shapes, with Gabor jets.

There is one function for each of the program's commands, and its keywords are the flags.
"""

from ._call import JetmatchWarning
from ._core import version as __version__
from .atlases import atlas_clear, atlas_cut, atlas_fetch, atlas_import, atlas_list
from .brainglobe import from_brainglobe
from .cohort import Brain, Cohort, batch
from .contrasts import Groups, groups
from .counting import Cells, Regions, detect, regions
from .description import Fields, Jets, describe, fields, jets
from .drawings import Stimuli, stimuli
from .editor import Review, review
from .exporting import export
from .microscopy import from_bioio
from .probes import Tracks, tracks
from .recognition import BestMatch, Comparison, Identification, Trials, compare, identify
from .sections import Placement, Stack, place, stack
from .table import Row, Table

__all__ = [
    "BestMatch",
    "Brain",
    "Cells",
    "Cohort",
    "Comparison",
    "Fields",
    "Groups",
    "Identification",
    "JetmatchWarning",
    "Jets",
    "Placement",
    "Regions",
    "Review",
    "Row",
    "Stack",
    "Stimuli",
    "Table",
    "Tracks",
    "Trials",
    "__version__",
    "atlas_clear",
    "atlas_cut",
    "atlas_fetch",
    "atlas_import",
    "atlas_list",
    "batch",
    "compare",
    "describe",
    "detect",
    "export",
    "fields",
    "from_bioio",
    "from_brainglobe",
    "groups",
    "identify",
    "jets",
    "place",
    "regions",
    "review",
    "stack",
    "stimuli",
    "tracks",
]
