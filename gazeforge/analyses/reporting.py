"""From an analysis's numbers to its report."""

import pandas as pd

from gazeforge.analyses.predictions import encode_table
from gazeforge.corpora.corpus import Corpus
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import Report, build_report
from gazeforge.evidence.roles import NATIVE, settings_of
from gazeforge.evidence.software import describe_software
from gazeforge.samples.resampling import MAX_GAP_PERIODS

_RESAMPLING = {
    "gaze": "linear interpolation",
    "max_interpolation_gap_periods": MAX_GAP_PERIODS,
    "labels": "majority of a centred window; ambiguous if tied or below the purity",
}
_DERIVED = (
    "The lower rate is derived from faster recordings. It keeps their low noise and regular clock, "
    "so it is no substitute for a corpus recorded and labelled at that rate.",
    "Ambiguous windows lie on event boundaries and are not scored, which flatters boundary errors.",
)
_HUMANS = (
    "Agreement between annotators shows how much labelling varies. It is neither an error-free "
    "ceiling nor a reason to replace expert review."
)


def make_report(
    kind: str,
    corpus: Corpus,
    protocol: Protocol,
    *,
    derived: bool,
    design: Document,
    limits: list[str],
    metrics: Document,
    table: pd.DataFrame,
) -> Report:
    several = len(corpus.streams) > 1
    return build_report(
        kind,
        encode_table(table),
        benchmark=corpus.card,
        protocol={
            **protocol.settings(settings_of(kind, corpus.family)),
            "source": corpus.source,
            "resampling": _RESAMPLING if derived else None,
            "native_rate_verified": corpus.family == NATIVE and not derived,
            "intake": corpus.intake,
            "excluded_labels": corpus.excluded_labels,
            "track_loss_label": corpus.track_loss_label,
            **design,
            "limits": [*corpus.limits, *(_DERIVED * derived), *limits, *([_HUMANS] * several)],
        },
        software=describe_software(kind, corpus.family),
        metrics=metrics,
    )
