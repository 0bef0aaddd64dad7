"""A methods paragraph for a paper, in which every statement comes from a report's protocol."""

from collections.abc import Iterator, Sequence

from gazeforge.rendering.answers import ranked_score
from gazeforge.rendering.leaderboard import Board
from gazeforge.rendering.references import References
from gazeforge.rendering.words import joined, labels_of, subject_of, uncertainty_of
from gazeforge.schema import registry
from gazeforge.schema.cards import card_of
from gazeforge.schema.entries import Entry, describe
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.limits import consensus_notes, draft_notes
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.metrics import ConditionSettings
from gazeforge.schema.reports import BUILT_IN, CUSTOM, SECOND_ANNOTATOR, DetectorRecord, Report
from gazeforge.schema.settings import LEADERBOARD, SENSITIVITY, TRANSFER, Preparation
from gazeforge.schema.sources import datasets_of

_COHEN = (
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
    "Psychological Measurement, 20(1), 37-46. https://doi.org/10.1177/001316446002000104"
)


def methods(
    report: Report, fingerprint: str, others: Sequence[Report] = ()
) -> tuple[str, References]:
    """Write the paragraph.

    Args:
        report: A report, or a suite's primary one.
        fingerprint: The one to cite.
        others: The suite's other members.

    Returns:
        The paragraph, and the works that it cites by number.
    """
    references = References()
    sentences = [_data(report, references), *_preparation(report)]
    sentences += draft_notes(report.protocol.source)
    if report.pairs:
        names = joined(report.protocol.annotators or [])
        sentences.append(f"We compared the labels of {names} in pairs, wherever both had coded.")
    elif report.kind == TRANSFER:
        sentences.append(_transfer(report))
    else:
        sentences += _comparison(report, references)
    if others:
        sentences.append(f"Further analyses covered: {'; '.join(map(subject_of, others))}.")
    return " ".join([*sentences, *_scoring(report, references, fingerprint)]), references


def board_methods(board: Board, fingerprint: str) -> tuple[str, References]:
    """Write the paragraph of the leaderboard across corpora.

    Args:
        board: The leaderboard.
        fingerprint: Its suite's.

    Returns:
        The paragraph, and the works that it cites by number.
    """
    references, first = References(), board.columns[0].report
    data = _data(board.transfer, references)
    detectors: dict[str, str] = {}
    places = []
    for column in board.columns:
        annotator = column.report.conditions[0].condition.annotator
        places.append(f"{column.corpus} at {column.rate} ({labels_of(annotator)})")
        for record in column.report.protocol.detectors:
            method = Entry.parse(record.name).method
            detectors[record.name] = record.name + references.cite(
                method.citation if method else ""
            )
    sentences = [
        data,
        f"We compared {joined(list(detectors.values()))} on {'; '.join(places)}.",
        "Participants were held out. Learned models were fitted, and the other detectors tuned, on "
        "each fold's training participants.",
        "Detectors were ranked by the mean event F1 of fixations and saccades, as far as a corpus "
        "has them, against the events at the recorded rate.",
        *(note.lstrip("* ") for note in board.footnotes()),
        _transfer(board.transfer),
    ]
    return " ".join([*sentences, *_scoring(first, references, fingerprint)]), references


def _data(report: Report, references: References) -> str:
    named = []
    for source in datasets_of(report.protocol.source):
        card = card_of(source)
        terms = card.license
        if report.is_synthetic:
            terms = "synthetic data, which support no empirical claim"
        named.append(
            f"{card.name} (version {card.version}; {terms}){references.cite_dataset(source)}"
        )
    return f"We analysed {joined(named)}."


def _scoring(report: Report, references: References, fingerprint: str) -> Iterator[str]:
    scoring, uncertainty = report.settings.scoring, uncertainty_of(report)
    yield (
        f"Samples were scored by Cohen's kappa{references.cite(_COHEN)}, and events by F1 after "
        f"one-to-one matching ({scoring.matcher}) within each trial, with equal labels and a "
        f"temporal IoU of at least {scoring.event_min_iou:g}."
    )
    yield uncertainty.unavailable or (
        f"Intervals are 95% percentile intervals from {uncertainty.resamples:,} resamples of the "
        f"participants (seed {uncertainty.seed})."
    )
    software = f"GazeForge {report.software.gazeforge}"
    if report.kind == TRANSFER or any(map(_is_learned, report.protocol.detectors)):
        software += f" with scikit-learn {report.software.others.get('scikit-learn')}"
    yield f"The analysis used {software}, and has the SHA-256 fingerprint {fingerprint}."


def _preparation(report: Report) -> Iterator[str]:
    protocol = report.protocol
    observed = protocol.intake.observed_sampling_rate_hz
    declared = protocol.intake.expected_sampling_rate_hz
    if protocol.native_rate_verified and observed and declared:
        yield (
            f"The declared rate was {declared:g} Hz, timestamps showed {observed:.1f} Hz, and "
            "nothing was resampled."
        )
    corpus = registry.find(CorpusMethod, protocol.source.family)
    if corpus and hasattr(registry.module_of(corpus), "sentences"):
        parameters = report.settings.parameters_of(corpus)
        yield from registry.module_of(corpus).sentences(protocol.intake.others, **parameters)
    if protocol.resampling:
        asked: list[ConditionSettings | Preparation] = [own.condition for own in report.conditions]
        asked = asked or [report.settings.preparation]
        derived = [own for own in asked if own.target_sampling_rate_hz]
        rates = dict.fromkeys(f"{own.target_sampling_rate_hz:g}" for own in derived)
        purities = dict.fromkeys(f"{own.min_label_purity or 0:.0%}" for own in derived)
        yield (
            f"Gaze was interpolated linearly to {joined(list(rates))} Hz. Each new sample took the "
            f"majority label of its window if that filled at least {joined(list(purities), 'or')} "
            "of it, and was otherwise ambiguous."
        )
    if report.kind == LEADERBOARD:
        noise = joined([f"{level:g}°" for level in report.settings.preparation.noise_levels_deg])
        yield (
            "Further runs used the recorded rate, and added simulated white noise of "
            f"{noise} sample-to-sample RMS."
        )
    if protocol.excluded_labels:
        excluded = joined(protocol.excluded_labels, "or")
        if report.pairs:
            yield (
                f"Samples labelled {excluded} separated events. Samples were compared both with "
                "them (all labels) and without (retained)."
            )
        else:
            yield f"Samples labelled {excluded} were not scored, and separated events."


def _transfer(report: Report) -> str:
    return (
        f"We trained {report.settings.detectors.models[0]} on each dataset and on all the others, "
        "degraded by simulated tracker noise, and scored it on the rest. Beside that, it was "
        f"trained on each dataset's own labels in {report.settings.split.n_splits} folds of "
        "participants."
    )


def _comparison(report: Report, references: References) -> Iterator[str]:
    protocol, metrics = report.protocol, report.conditions[0]
    described = [_detector(record, report, references) for record in protocol.detectors]
    annotators = dict.fromkeys(own.condition.annotator for own in report.conditions)
    against = ", and against ".join(map(labels_of, annotators))
    yield f"We scored {joined(described)} against {against}."
    if CONSENSUS in annotators:
        yield from consensus_notes(protocol.source)
    people = metrics.preparation.participants
    learned = [record.name for record in protocol.detectors if _is_learned(record)]
    may_learn = any(record.role == CUSTOM for record in protocol.detectors)
    if not (learned or may_learn or metrics.tuning):
        yield f"No parameter was learned from the data, and scores pool all {people} participants."
    elif protocol.held_out == "dataset":
        yield "Each dataset was held out in turn, and scores pool all held-out samples."
    else:
        stimuli = sum(map(len, protocol.fold_stimuli or ()))
        held_out = f"{stimuli} stimuli" if stimuli else f"{people} participants"
        folds = len(protocol.fold_stimuli or protocol.fold_participants or ())
        yield f"The {held_out} were held out in {folds} folds, and scores pool all of them."
    if learned:
        yield f"{joined(learned)} learned afresh from each fold's training data."
    if metrics.tuning:
        yield (
            "Tuned parameters were chosen from a fixed grid on each fold's training participants, "
            f"by {metrics.tuning[0].score} over {joined(metrics.tuning[0].classes)}."
        )
    if metrics.folded_classes:
        counted = ", ".join(f"{old} as {new}" for old, new in metrics.folded_classes.items())
        yield f"Detectors' answers were counted in the reference's classes: {counted}."
    if len(protocol.detectors) > 1 and report.kind not in (SENSITIVITY, LEADERBOARD):
        yield f"Detectors were ranked by the {ranked_score(metrics)}."
    if any(row.model == SECOND_ANNOTATOR for row in metrics.pooled):
        who = f"A second annotator ({metrics.condition.second_annotator})"
        who = who if len(annotators) == 1 else "Each time, the other annotator"
        yield f"{who} was scored as a detector, wherever both had coded."


def _is_learned(record: DetectorRecord) -> bool:
    method = Entry.parse(record.name).method if record.role == BUILT_IN else None
    return bool(method and not method.classes)


def _detector(record: DetectorRecord, report: Report, references: References) -> str:
    entry = Entry.parse(record.name) if record.role == BUILT_IN else None
    if not (entry and entry.method):
        return f"{record.name} ({record.role})"
    method, tuned = entry.method, report.conditions[0].tuning or []
    module = registry.module_of(method)
    chosen = next((list(own.recommended) for own in tuned if own.model == record.name), [])
    if hasattr(module, "phrase") and not chosen:
        phrase = module.phrase(**report.settings.parameters_of(method, entry.given))
        phrase = phrase if method.name in phrase else f"{method.name} ({phrase})"
    else:
        fixed = {name: value for name, value in record.parameters.items() if value is not None}
        parts = [describe(fixed)] if fixed else []
        parts += [f"tuned: {', '.join(chosen)}"] if chosen else []
        phrase = f"{method.name} ({'; '.join(parts)})" if parts else method.name
    return phrase + references.cite(method.citation)
