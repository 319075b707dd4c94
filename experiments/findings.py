"""Kalocsai's findings on similarity, each as a paired test, and the rule that judges them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats
from study import Array

SIGNIFICANCE = 0.05
PAIRED_OBJECTS = 18


class Finding(NamedTuple):
    words: str
    #: What he found of `first` against `second`.
    claim: Literal["higher", "equal", "no higher"]
    first: Array
    second: Array
    his_t: float | None = None

    @property
    def t(self) -> float:
        return float(stats.ttest_rel(self.first, self.second).statistic)

    @property
    def replicated(self) -> bool:
        differs = bool(stats.ttest_rel(self.first, self.second).pvalue < SIGNIFICANCE)
        higher = differs and self.t > 0
        return {"higher": higher, "equal": not differs, "no higher": not higher}[self.claim]

    @property
    def interval(self) -> str:
        """Of the mean difference, at 95%."""
        low, high = stats.ttest_rel(self.first, self.second).confidence_interval()
        return f"{np.mean(self.first - self.second):+.3f} ({low:+.3f} to {high:+.3f})"


def on_deletion(scores: Mapping[str, Array]) -> list[Finding]:
    """Fig. 11. Each model's scores are (recoverable and nonrecoverable, objects)."""
    none, narrow, broad = (scores[name] for name in ("no field", "narrow", "broad"))
    lead = {name: both[0] - both[1] for name, both in scores.items()}
    return [
        Finding(
            "with no field, recoverable equals nonrecoverable", "equal", none[0], none[1], 0.64
        ),
        Finding("narrow raises recoverable", "higher", narrow[0], none[0]),
        Finding("narrow raises nonrecoverable", "higher", narrow[1], none[1]),
        Finding("narrow raises recoverable more", "higher", lead["narrow"], lead["no field"]),
        Finding("with narrow, recoverable leads", "higher", narrow[0], narrow[1], 4.8),
        Finding("broad raises recoverable above narrow", "higher", broad[0], narrow[0]),
        Finding(
            "broad does not raise nonrecoverable above narrow", "no higher", broad[1], narrow[1]
        ),
        Finding("with broad, recoverable leads", "higher", broad[0], broad[1], 9.09),
        Finding("that lead is larger than with narrow", "higher", lead["broad"], lead["narrow"]),
    ]


def on_complements(scores: Mapping[str, Array]) -> list[Finding]:
    """Fig. 12. Each model's scores are (feature-deleted and part-deleted, objects)."""
    none, narrow, broad = (scores[name] for name in ("no field", "narrow", "broad"))
    lead = {name: both[0] - both[1] for name, both in scores.items()}
    return [
        Finding("with no field, feature-deleted pairs lead", "higher", none[0], none[1], 3.04),
        Finding("narrow raises feature-deleted pairs", "higher", narrow[0], none[0]),
        Finding("broad raises them", "higher", broad[0], none[0]),
        Finding("broad does not raise them above narrow", "no higher", broad[0], narrow[0]),
        Finding("narrow does not raise part-deleted pairs", "no higher", narrow[1], none[1]),
        Finding("broad does not raise them either", "no higher", broad[1], none[1]),
        Finding("with narrow, feature-deleted pairs lead", "higher", narrow[0], narrow[1], 8.54),
        Finding("with broad, they lead", "higher", broad[0], broad[1], 9.12),
        Finding("narrow widens that lead", "higher", lead["narrow"], lead["no field"]),
        Finding("broad widens it", "higher", lead["broad"], lead["no field"]),
    ]
