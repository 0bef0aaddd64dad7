"""Agreement between annotators.

At a derived rate each annotator is resampled on their own. Samples are compared with all labels,
and again without those that either annotator excluded. Each annotator's events are found with their
own excluded labels as separators, and are scored with each annotator as the reference in turn.
Each pair is compared where both coded. Both must have the same samples of a trial that they share.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from msgspec import structs

from gazeforge.analyses.derivation import Derivation
from gazeforge.analyses.predictions import ANNOTATION, SCORED_PER_S, TableLayout, prefixed_columns
from gazeforge.analyses.reporting import Outcome, corpus_protocol, make_report
from gazeforge.analyses.track_loss import labels_in, track_loss_label
from gazeforge.corpora.corpus import Corpus, LabelledTrials, misalignment
from gazeforge.corpora.majority import TOO_FEW, count_votes, winners
from gazeforge.errors import InputError, listing
from gazeforge.metrics import bootstrap, event_scores, sample_scores
from gazeforge.metrics.pairs import match_events
from gazeforge.metrics.segmentation import SEPARATOR, Events
from gazeforge.metrics.tally import Tally, total
from gazeforge.samples.arrays import Array, ratio
from gazeforge.samples.columns import RATE
from gazeforge.samples.frames import labels_on, timeline_columns
from gazeforge.samples.labels import encode, vocabulary
from gazeforge.samples.trial import TrialKey, describe
from gazeforge.schema.labels import AMBIGUOUS, CONSENSUS
from gazeforge.schema.methods import Method
from gazeforge.schema.metrics import (
    AgreementMetrics,
    AnnotatorAgreement,
    ClassAgreement,
    Coverage,
    EventAgreement,
    PairAgreement,
    SampleAgreement,
    Scores,
)
from gazeforge.schema.reports import ReportProtocol
from gazeforge.schema.settings import AGREEMENT, Settings
from gazeforge.work.progress import working

METHOD_VERSION = 1
METHOD = Method(name="agreement", version=METHOD_VERSION)

_ALIGN = "Annotators must label the same samples, one to one."


def agreement_report(corpus: Corpus, settings: Settings, pair: Sequence[str] = ()) -> Outcome:
    """Compare annotators.

    Args:
        corpus: The recordings.
        settings: The analysis's.
        pair: Two annotators, who must have coded the same trials. Without them, all pairs.

    Returns:
        The report.
    """
    if CONSENSUS in pair and corpus.consensus:
        raise InputError(f"The {CONSENSUS} is no independent annotator. Name two who are.")
    if len(set(pair)) == 2:
        _require_same_trials({name: corpus.trials_of(name) for name in pair}, *pair)
    protocol, table = tabulate_annotators(corpus, settings, pair)
    metrics = score_annotations(table, settings, corpus.excluded_labels)
    return make_report(
        AGREEMENT,
        corpus,
        settings,
        protocol=protocol,
        methods=[
            used.name
            for used in (METHOD, sample_scores.METHOD, event_scores.METHOD, bootstrap.METHOD)
        ],
        metrics=metrics,
        table=table,
    )


def tabulate_annotators(
    corpus: Corpus, settings: Settings, pair: Sequence[str]
) -> tuple[ReportProtocol, pd.DataFrame]:
    """Put annotators' labels side by side.

    Args:
        corpus: The recordings.
        settings: The analysis's.
        pair: Two annotators, who must have coded the same trials. Without them, everyone.

    Returns:
        What was done, and the table with a column of labels for each annotator.
    """
    coded = {name: corpus.trials_of(name) for name in pair or corpus.by_annotator}
    if len(coded) < 2:
        raise InputError(f"Agreement needs two different annotators; found {listing(coded)}.")
    first_coder = _require_same_samples(coded)
    labels = set().union(*(labels_in(trials.values()) for trials in coded.values()))
    is_derived = settings.preparation.target_sampling_rate_hz is not None
    if is_derived:
        derivation = Derivation(settings, excluded=())
        for name, trials in coded.items():
            coded[name] = {key: derivation.apply(trial) for key, trial in trials.items()}
    rows = [coded[name][key] for key, name in sorted(first_coder.items())]
    columns = {ANNOTATION + name: labels_on(rows, trials) for name, trials in coded.items()}
    protocol = corpus_protocol(
        corpus, derived=is_derived, track_loss_label=track_loss_label(corpus, labels)
    )
    table = pd.DataFrame({**timeline_columns(rows), **columns}, copy=False)
    return structs.replace(protocol, annotators=list(coded)), table


def _require_same_trials(coded: Mapping[str, LabelledTrials], left: str, right: str) -> None:
    partial = sorted(coded[left].keys() ^ coded[right].keys())
    if partial:
        raise InputError(
            f"Only one of {left!r} and {right!r} labelled {describe(partial[0])} "
            f"({len(partial)} such trials), so one stream is partial. {_ALIGN} Name no annotators "
            "to compare every pair on the trials that both coded."
        )


def _require_same_samples(coded: Mapping[str, LabelledTrials]) -> dict[TrialKey, str]:
    """Returns the first annotator of each trial, whose copy all the others equal."""
    first_coder: dict[TrialKey, str] = {}
    for name, trials in coded.items():
        for key, trial in trials.items():
            other = first_coder.setdefault(key, name)
            cause = misalignment(coded[other][key], trial) if other != name else None
            if cause:
                raise InputError(
                    f"{other!r} and {name!r} differ on {describe(key)}: {cause}. {_ALIGN}"
                )
    return first_coder


def score_annotations(
    table: pd.DataFrame, settings: Settings, excluded: Collection[str]
) -> AgreementMetrics:
    """Score every pair of annotators.

    Args:
        table: A column of labels for each annotator.
        settings: The analysis's.
        excluded: The labels that are not scored.

    Returns:
        The scores.
    """
    annotators = _Annotators(table, settings, excluded)
    named, pairs = list(combinations(annotators.codes, 2)), []
    with working("Comparing", [len(table) / SCORED_PER_S] * len(named)) as progress:
        for left, right in named:
            pairs.append(annotators.compare(left, right))
            progress.advance()
    uncertainty = annotators.layout.bootstrap.describe()
    each = annotators.against_the_others(pairs) if len(annotators.codes) > 2 else []
    first = structs.asdict(pairs[0])
    return AgreementMetrics(**first, pairs=pairs, uncertainty=uncertainty, annotators=each)


class _Annotators:
    """All annotators' codes and events, found once for all their pairs."""

    def __init__(self, table: pd.DataFrame, settings: Settings, excluded: Collection[str]) -> None:
        labels = {
            name: column.array for name, column in prefixed_columns(table, ANNOTATION).items()
        }
        self.settings, self.layout = settings, TableLayout.of(table, settings)
        self.names = np.array(vocabulary(labels.values()))
        self.retained = ~np.isin(self.names, list(excluded))
        self.shape = (len(self.layout.trials), len(self.names))
        self.codes = {name: encode(own, self.names.tolist()) for name, own in labels.items()}
        self.events = {name: self._events_of(codes) for name, codes in self.codes.items()}
        self.trial_rows = np.bincount(self.layout.timeline.trial)

    def _events_of(self, codes: Array, uncoded: Array | None = None) -> Events:
        kept = np.where(self.retained[codes] & (codes >= 0), codes, SEPARATOR)
        return self.layout.timeline.events(kept, uncoded)

    def _seconds(self, rows_by_trial: Array) -> float:
        return float((rows_by_trial / self.layout.trials[RATE].to_numpy()).sum())

    def compare(self, left: str, right: str) -> PairAgreement:
        both = (self.codes[left] >= 0) & (self.codes[right] >= 0)
        samples = sample_scores.count_samples(
            self.layout.timeline.trial[both],
            self.codes[left][both],
            self.codes[right][both],
            self.shape,
        )
        confusion = samples["confusion"]
        shared_rows = confusion.sum(axis=(1, 2))
        shared = shared_rows > 0
        if (shared_rows == self.trial_rows)[shared].all():
            ours, theirs = (self.events[name].of_trials(shared) for name in (left, right))
        else:
            ours, theirs = (self._events_of(self.codes[name], ~both) for name in (left, right))
        counts = {"left": confusion.sum(axis=(0, 2)), "right": confusion.sum(axis=(0, 1))}
        self._require_one_vocabulary(left, right, counts["left"], counts["right"])
        is_ambiguous, draws = self.names == AMBIGUOUS, self.layout.bootstrap
        people = len(np.unique(draws.participant_of_trial[shared]))
        return PairAgreement(
            left_annotator=left,
            right_annotator=right,
            coverage=Coverage(
                shared_trials=int(shared.sum()),
                corpus_trials=len(shared),
                shared_seconds=self._seconds(shared_rows),
                corpus_seconds=self._seconds(self.trial_rows),
                shared_participants=people if people < draws.participants else None,
            ),
            ambiguous_fraction={
                side: float(ratio(n[is_ambiguous].sum(), n.sum())) for side, n in counts.items()
            },
            all_labels=self._samples(confusion),
            retained=self._samples(confusion * np.outer(self.retained, self.retained)),
            events=self._events(ours, theirs, samples),
        )

    def against_the_others(self, pairs: Sequence[PairAgreement]) -> list[AnnotatorAgreement]:
        votes, rows = count_votes(list(self.codes.values()), len(self.names)), []
        for name, own in self.codes.items():
            theirs = [p for p in pairs if name in (p.left_annotator, p.right_annotator)]
            majority = winners(votes - count_votes([own], len(self.names)))
            both = (own >= 0) & (majority >= 0)
            trial = self.layout.timeline.trial[both]
            samples = sample_scores.count_samples(trial, majority[both], own[both], self.shape)
            uncoded = (own < 0) | (majority == TOO_FEW)
            found = self._events_of(np.where(both, own, SEPARATOR), uncoded)
            wanted = self._events_of(np.where(both, majority, SEPARATOR), uncoded)
            matching = match_events(found, wanted, self.settings)
            tally = samples | event_scores.count_matches(matching, self.shape)
            drawn = self.layout.bootstrap.resample(tally)
            kappa, f1 = _kappa_and_f1(total(tally))
            spread = _kappa_and_f1(drawn) if drawn else (None, None)
            rows.append(
                AnnotatorAgreement(
                    annotator=name,
                    mean_kappa=_mean(pair.all_labels.cohen_kappa for pair in theirs),
                    mean_event_f1=_mean(p.events.left_as_reference.value("f1") for p in theirs),
                    majority_kappa=float(kappa),
                    majority_kappa_ci=bootstrap.interval(spread[0]),
                    majority_event_f1=float(f1),
                    majority_event_f1_ci=bootstrap.interval(spread[1]),
                )
            )
        return rows

    def _require_one_vocabulary(self, left: str, right: str, ours: Array, theirs: Array) -> None:
        only_ours = self.retained & (ours > 0) & (theirs == 0)
        only_theirs = self.retained & (theirs > 0) & (ours == 0)
        if ours[only_ours].sum() > ours.sum() / 2 and theirs[only_theirs].sum() > theirs.sum() / 2:
            raise InputError(
                f"{left!r} mostly writes {listing(self.names[only_ours])} and {right!r} "
                f"{listing(self.names[only_theirs])}, so they could never agree. Give both the "
                "same names with the specification's label_map."
            )

    def _samples(self, by_trial: Array) -> SampleAgreement:
        confusion = by_trial.sum(axis=0)
        used = confusion.any(axis=0) | confusion.any(axis=1)
        found = sample_scores.score({"confusion": confusion})
        drawn = self.layout.bootstrap.resample({"confusion": by_trial})
        resampled = sample_scores.score(drawn) if drawn else {}
        return SampleAgreement(
            n=int(found["n"]),
            exact_agreement=float(found["accuracy"]),
            exact_agreement_ci=bootstrap.interval(resampled.get("accuracy")),
            cohen_kappa=float(found["cohen_kappa"]),
            cohen_kappa_ci=bootstrap.interval(resampled.get("cohen_kappa")),
            labels=self.names[used].tolist(),
            confusion_matrix=confusion[used][:, used].astype(int).tolist(),
        )

    def _events(self, ours: Events, theirs: Events, samples: Tally) -> EventAgreement:
        forward = event_scores.count_events(match_events(theirs, ours, self.settings), self.shape)
        backward = event_scores.count_events(match_events(ours, theirs, self.settings), self.shape)
        drawn = self.layout.bootstrap.resample(forward | samples)
        by_class = event_scores.short_names(event_scores.score_classes(total(forward)))
        per_class = []
        for index in np.flatnonzero(by_class["reference_events"] + by_class["predicted_events"]):
            scores = {name: values[index] for name, values in by_class.items()}
            per_class.append(ClassAgreement(str(self.names[index]), others=scores))
        return EventAgreement(
            left_as_reference=_event_scores(forward),
            right_as_reference=_event_scores(backward),
            f1_ci=bootstrap.interval(event_scores.score(drawn)["event_f1"] if drawn else None),
            per_class=per_class,
        )


def _kappa_and_f1(tally: Tally) -> tuple[Array, Array]:
    events = {name: counts.sum(axis=-1) for name, counts in tally.items() if name != "confusion"}
    return sample_scores.kappa_and_mcc(tally["confusion"])[0], event_scores.f1(events)


def _mean(values: Iterable[float | None]) -> float:
    defined = [value for value in values if value is not None and np.isfinite(value)]
    return float(ratio(sum(defined), len(defined)))


def _event_scores(by_trial: Tally) -> Scores:
    scores = event_scores.short_names(event_scores.score(total(by_trial)))
    return Scores(others={name: value.item() for name, value in scores.items()})
