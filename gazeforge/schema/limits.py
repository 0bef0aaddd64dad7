"""What a report does not show. It follows from the protocol, so `verify` can tell an edit."""

from gazeforge.schema import registry
from gazeforge.schema.cards import card_of, favoured_detectors
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.methods import CorpusMethod, Method
from gazeforge.schema.reports import EXTERNAL, ReportProtocol
from gazeforge.schema.settings import AGREEMENT, LEADERBOARD
from gazeforge.schema.sources import CombinedSource, FolderSource, Source, TableSource
from gazeforge.schema.specs import CORRECTED, SYNTHETIC, parse_spec

METHOD_VERSION = 1
METHOD = Method(name="limits", version=METHOD_VERSION)
HAND_CODING = "coded-excerpts"  # The limits on labels from `annotate` go by that method's version.

_SYNTHETIC = "The recordings and labels are synthetic. They support no empirical claim."
_OF_A_LAB = (
    "They do not show how a detector does on other trackers, even ones with the same rate.",
    "They do not show that manually labelled and vendor-generated events are equivalent.",
    "They do not show that learned models are better under other definitions of the events.",
    "They say nothing of tasks or populations that the corpus lacks.",
)
_UNPINNED = "The folder had no source manifest, so its files are not known to be the pinned ones."
_COMBINED = (
    "Datasets differ in tracker, task and labelling rules at once; a drop has no single cause."
)
_DERIVED = (
    "The lower rate is derived from faster recordings. It keeps their low noise and regular clock, "
    "so it is no substitute for a corpus recorded and labelled at that rate.",
    "Ambiguous windows lie on event boundaries and are not scored, which flatters boundary errors.",
)
_FOLDS = "Fold differences are descriptive: folds share training data and are no replicates."
_STIMULI = "Stimuli were held out and people were not, so the scores say nothing of new people."
_CORRECTED = (
    "The labels began as an algorithm's, and people corrected them. That favours detectors which "
    "resemble the algorithm."
)
_FAVOURED = "Annotators started from the labels of {}, which is therefore favoured."
_SAME_DRAFT = (
    "The annotators corrected the same draft, by {}, which inflates their agreement: it is no "
    "measure of independent coding."
)
_CONSENSUS = "The reference is the annotators' consensus, so no annotator is independent of it."
_UNEVEN = "The tracker's clock is uneven. Its rate is a mean, and detectors saw an even grid."
_EXTERNAL = "External predictions were made elsewhere. They may have been trained on these people."
_NOISE = "The added noise is simulated and white. It stands for no real tracker."
_HUMANS = (
    "Agreement between annotators shows how much labelling varies. It is neither an error-free "
    "ceiling nor a reason to replace expert review."
)


def limits_of(kind: str, protocol: ReportProtocol) -> list[str]:
    """List the limits on a report's claims.

    Args:
        kind: The kind of analysis.
        protocol: What was done, with its settings. Its own `limits` are not looked at.

    Returns:
        A sentence or two for each limit.
    """
    source = protocol.source
    limits = _of_source(source)
    if CORRECTED in card_of(source).annotation_origin:
        limits.append(_CORRECTED)
    limits += [_FAVOURED.format(name) for name in favoured_detectors(source)]
    limits += draft_notes(source)
    if (
        isinstance(source, TableSource)
        and source.coding
        and protocol.others.get("annotator") == CONSENSUS
    ):
        limits += [_CONSENSUS, *consensus_notes(source)]
    if protocol.resampling:
        limits += _DERIVED
    if protocol.intake.uneven_clock:
        limits.append(_UNEVEN)
    if kind != AGREEMENT:
        limits.append(_FOLDS)
    if protocol.held_out == "stimuli":
        limits.append(_STIMULI)
    if any(detector.role == EXTERNAL for detector in protocol.detectors):
        limits.append(_EXTERNAL)
    if kind == LEADERBOARD:
        limits.append(_NOISE)
    if not isinstance(source, CombinedSource) and len(source.annotators) > 1:
        limits.append(_HUMANS)
    return limits


def consensus_notes(source: Source) -> list[str]:
    """Say where a consensus is not what several annotators and a reviewer arrived at.

    Args:
        source: That of a report whose reference it is.

    Returns:
        A sentence on what one person coded, and one on what is not settled, where there is any.
    """
    coding = source.coding if isinstance(source, TableSource) else None
    notes = []
    if coding and coding.singly_coded_seconds:
        notes.append(
            f"Of the consensus's {coding.coded_seconds.get(CONSENSUS, 0):,.0f} s, "
            f"{coding.singly_coded_seconds:,.0f} s were coded by one annotator alone."
        )
    if coding and coding.unsettled_seconds:
        notes.append(
            f"{coding.unsettled_seconds:,.0f} s with unsettled disagreements were left out of the "
            "consensus, which may flatter the scores."
        )
    return notes


def draft_notes(source: Source) -> list[str]:
    """Say why annotators agree more than they would by themselves.

    Args:
        source: That of a report.

    Returns:
        A sentence, if several of them corrected one detector's labels.
    """
    drafts = favoured_detectors(source)
    if drafts and isinstance(source, TableSource) and len(source.annotators) > 1:
        return [_SAME_DRAFT.format(" and ".join(drafts))]
    return []


def _of_source(source: Source) -> list[str]:
    if isinstance(source, CombinedSource):
        limits = [_COMBINED]
        for dataset in source.datasets:
            limits += _of_source(dataset)
        return list(dict.fromkeys(limits))
    if isinstance(source, TableSource):
        spec = parse_spec(source.specification)
        if spec.dataset_status == SYNTHETIC:
            return [_SYNTHETIC]
        scope = (
            f"The results hold for this corpus's tracker ({spec.tracker_model}), tasks, reference "
            "labels and study population."
        )
        return [scope, *_OF_A_LAB]
    limits = list(registry.require(CorpusMethod, source.family, "corpus").limits)
    if isinstance(source, FolderSource):
        limits.append(_UNPINNED)
    return limits
