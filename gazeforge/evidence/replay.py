"""Replaying an analysis on the recordings, with the stored predictions in place of the fits.

The stored reference labels, the folds, the counts and the protocol must all come out the same. A
built-in detector that does not learn is run again, and must give its stored predictions.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import structs

from gazeforge.analyses import agreement, track_loss
from gazeforge.analyses.comparison import class_folding, folds, scoring, source_rate, tuning
from gazeforge.analyses.comparison.cross_dataset import plan_cross_dataset
from gazeforge.analyses.comparison.external import vendor_events
from gazeforge.analyses.comparison.fitting import predict_held_out
from gazeforge.analyses.comparison.study import Answers, Study
from gazeforge.analyses.lineup import built_in_model, is_installed
from gazeforge.analyses.models import Model
from gazeforge.analyses.predictions import stored_answer
from gazeforge.analyses.transfer import plan_transfer
from gazeforge.corpora.corpus import Corpus
from gazeforge.detectors import classifier
from gazeforge.errors import EvidenceError, located
from gazeforge.evidence.discrepancies import Discrepancies
from gazeforge.evidence.recordings import Recordings
from gazeforge.files.documents import Mismatch
from gazeforge.samples import noise, resampling
from gazeforge.samples.labels import encode
from gazeforge.schema import registry
from gazeforge.schema.entries import Entry
from gazeforge.schema.methods import DetectorMethod, MatcherMethod, ScoresMethod
from gazeforge.schema.reports import BUILT_IN, CUSTOM, VENDOR, Report, ReportProtocol
from gazeforge.schema.settings import AGREEMENT, CROSS_DATASET, TRANSFER, Scoring, Settings
from gazeforge.schema.sources import CombinedSource, TableSource, datasets_of
from gazeforge.schema.stored import REBUILD
from gazeforge.work.resources import Resources

_GIVE = "the recordings give"


def usable_settings(report: Report) -> Settings:
    """Get the settings to check a report with.

    Args:
        report: The report.

    Returns:
        Its own, with the default matcher in place of one that is no longer installed.
    """
    settings = report.settings
    if registry.find(MatcherMethod, settings.scoring.matcher):
        return settings
    return settings.changed(matcher=Scoring().matcher)


def plan_again(report: Report, corpora: Sequence[Corpus]) -> tuple[Study, Corpus]:
    """Lay out a stored comparison, on the folds that it declares.

    Args:
        report: Any report on detectors.
        corpora: Its datasets.

    Returns:
        The study, and the corpus that it runs on.
    """
    settings, protocol = usable_settings(report), report.protocol
    if report.kind in (CROSS_DATASET, TRANSFER):
        annotators = protocol.intake.annotators or []
        if len(annotators) != len(corpora):
            raise EvidenceError("A report must name an annotator for each dataset.", REBUILD)
        plan = plan_transfer if report.kind == TRANSFER else plan_cross_dataset
        return plan(corpora, annotators, settings)
    declared: dict[str, int] = {}
    stated = protocol.fold_participants or protocol.fold_stimuli or []
    for fold, held_out in enumerate(stated):
        declared |= dict.fromkeys(held_out, fold)
    groups = folds.samples_by_group(corpora[0], settings.split)
    is_partition = declared.keys() == groups.keys() and sum(map(len, stated)) == len(groups)
    if not (is_partition and 2 <= len(stated) <= settings.split.n_splits):
        raise EvidenceError("A report's folds must hold out each participant once.", REBUILD)
    return Study.plan(report.kind, corpora[0], settings, declared), corpora[0]


def require_replay(path: Path, report: Report, table: pd.DataFrame, found: Recordings) -> None:
    """Refuse a report that the recordings do not bear out.

    Args:
        path: The report's file.
        report: The report.
        table: Its predictions.
        found: Where to look for its recordings.
    """
    discrepancies = Discrepancies(path, report)
    with discrepancies.judged(essential=_preparing_methods(report)), located(path):
        corpora = found.corpora(path, report)
        if report.kind != AGREEMENT:
            _replay_comparison(path, report, table, corpora, discrepancies)
            return
        annotators = report.protocol.annotators or []
        pair = annotators if len(annotators) == 2 else ()
        protocol, rebuilt = agreement.tabulate_annotators(corpora[0], report.settings, pair)
        _require_same_table(path, table, rebuilt)
        discrepancies.compare(_facts(report.protocol), _facts(protocol), _GIVE, lambda _: ())


def _preparing_methods(report: Report) -> list[str]:
    """The methods that lead from the recordings to the rows of the predictions table."""
    source = report.protocol.source
    steps = [resampling.METHOD, noise.METHOD, agreement.METHOD, scoring.METHOD]
    if report.kind == TRANSFER:  # It declares no folds.
        steps.append(folds.METHOD)
    return [source.family, *(d.family for d in datasets_of(source)), *(s.name for s in steps)]


def _replay_comparison(
    path: Path,
    report: Report,
    table: pd.DataFrame,
    corpora: Sequence[Corpus],
    discrepancies: Discrepancies,
) -> None:
    try:
        study, corpus = plan_again(report, corpora)
    except EvidenceError as error:
        raise EvidenceError(f"{path}: {error.problem}", error.remedy) from None
    stored = [_answers(rows, report) for _, rows in table.groupby("cell")]
    sizes = [sum(map(len, condition.trials)) for condition in study.conditions]
    if table.groupby("cell").size().tolist() != sizes:
        raise EvidenceError(f"{path}: its predictions have other rows than {_GIVE}.", REBUILD)
    _require_same_table(path, table, study.table(stored))

    def deciding(mismatch: Mismatch) -> list[str]:
        part = str(mismatch.keys[0])
        if part.startswith("source_rate") or part == "other_annotators":
            return [source_rate.METHOD.name, report.settings.scoring.matcher]
        if part.endswith(("track_loss_label", "track_loss_labels")):
            return [track_loss.METHOD.name]
        if part == "folds by the rule":
            return [folds.METHOD.name]
        if part in ReportProtocol.__struct_fields__ or part in ("condition", "preparation"):
            return []
        ours = [record for record in report.protocol.detectors if record.role == BUILT_IN]
        detectors = [Entry.parse(record.name).base for record in ours]
        if part in ("tuning", "folded_classes"):
            scores = [family.name for family in registry.all_of(ScoresMethod)]
            return [*detectors, *scores, tuning.METHOD.name, report.settings.scoring.matcher]
        return [classifier.METHOD.name, *detectors]

    models = _tuned_again(study, report)
    metrics = study.metrics(report.conditions, stored, models, report.protocol.detectors)
    for stated, derived in zip(report.conditions, metrics, strict=True):
        discrepancies.compare(stated, derived, _GIVE, deciding)
    _rerun_unfitted(path, report, study, zip(models, stored, strict=True), discrepancies)
    protocol = study.protocol(corpus, report.protocol.detectors)
    discrepancies.compare(_facts(report.protocol), _facts(protocol), _GIVE, deciding)
    if folds.METHOD.name in report.methods and report.kind != TRANSFER:
        settings, declared = study.base.settings, study.base.fold_of_group
        by_rule = folds.assign_folds(corpus, settings.split)
        if declared != by_rule:
            by_rule = folds.assign_folds(corpus, settings.split, settings.preparation.annotator)
        key = "folds by the rule"
        discrepancies.compare({key: declared}, {key: by_rule}, _GIVE, deciding)


def _tuned_again(study: Study, report: Report) -> list[list[Model]]:
    """Each condition's detectors, as far as they are ours. A user's own is never loaded."""
    settings, models = report.settings, []
    for record in report.protocol.detectors:
        entry = Entry.parse(record.name) if record.role == BUILT_IN else None
        if entry and entry.method and is_installed(entry.method):
            models.append(built_in_model(entry, settings))
        elif record.role == CUSTOM and classifier.METHOD.name in report.methods:
            parameters = settings.parameters_of(classifier.METHOD)
            models.append(Model(record, classifier.METHOD.name, parameters))
    if not settings.detectors.tune:
        return [models for _ in study.conditions]
    ours = [model for model in models if model.is_built_in]
    answerable = [record.classes for record in report.protocol.detectors]
    by_condition: list[list[Model]] = []
    for tuned, stated in zip(
        study.tuned(ours, answerable, Resources()), report.conditions, strict=True
    ):
        # What a user's detector chose is taken as stated.
        known = {model.name: model for model in (*models, *tuned)}
        choices = {own.model: own for own in stated.tuning or ()}
        by_condition.append([])
        for record in report.protocol.detectors:
            model = known.get(record.name) or Model(record, None, {})
            if not model.is_built_in:
                by_condition[-1].append(replace(model, tuning=choices.get(record.name)))
            elif model.method:
                by_condition[-1].append(model)
    return by_condition


def _answers(rows: pd.DataFrame, report: Report) -> Answers:
    answers = {
        record.name: stored_answer(rows, record.name) for record in report.protocol.detectors
    }
    if report.kind == TRANSFER:  # Not every set of training data can label every dataset.
        return {name: own for name, own in answers.items() if own.labels.notna().any()}
    return answers


def _rerun_unfitted(
    path: Path,
    report: Report,
    study: Study,
    runs: Iterable[tuple[Sequence[Model], Answers]],
    discrepancies: Discrepancies,
) -> None:
    """A wrapped detector is left out: its answers depend on its package's version."""
    for condition, (models, answers) in zip(study.conditions, runs, strict=True):
        folding = condition.folding if class_folding.METHOD.name in report.methods else {}
        again = {VENDOR: vendor_events(condition)} if report.has_vendor_events else {}
        rules = list(filter(_is_our_own_rule, models))
        labellings = predict_held_out([(condition, model) for model in rules], Resources())
        again |= {model.name: own for model, own in zip(rules, labellings, strict=True)}
        for name, answer in again.items():
            if answer is None:
                raise EvidenceError(
                    f"{path} scores {name}'s events, which the table lacks.", REBUILD
                )
            labels = class_folding.folded(answer, folding).labels
            differing = _differing_rows(answers[name].labels, labels)
            deciding = [Entry.parse(name).base, track_loss.METHOD.name, tuning.METHOD.name]
            if len(differing) and not discrepancies.excuse(deciding):
                raise EvidenceError(
                    f"{path}: on {len(differing):,} samples, its predictions are not what {name} "
                    "answers.",
                    REBUILD,
                )


def _is_our_own_rule(model: Model) -> bool:
    method = registry.find(DetectorMethod, model.method or "")
    return bool(method and not (model.learns or method.package))


def _differing_rows(stored: pd.Categorical, rebuilt: pd.Categorical) -> np.ndarray:
    names = list(dict.fromkeys([*stored.categories, *rebuilt.categories]))
    return np.flatnonzero(encode(stored, names) != encode(rebuilt, names))


def _require_same_table(path: Path, stored: pd.DataFrame, rebuilt: pd.DataFrame) -> None:
    if len(stored) != len(rebuilt) or set(stored) != set(rebuilt):
        raise EvidenceError(f"{path}: its predictions have other rows than {_GIVE}.", REBUILD)
    for name in rebuilt:
        ours, theirs = stored[name], rebuilt[name]
        if isinstance(theirs.dtype, pd.CategoricalDtype):
            differing = _differing_rows(ours.array, theirs.array)
        else:
            differing = np.flatnonzero((ours != theirs) & (ours.notna() | theirs.notna()))
        if len(differing):
            row = differing[0]
            raise EvidenceError(
                f"{path}: its predictions file has {name} {ours[row]!r} in trial "
                f"{stored['trial_id'][row]!r}, but {_GIVE} {theirs[row]!r}.",
                REBUILD,
            )


def _facts(protocol: ReportProtocol) -> dict[str, object]:
    """What a replay must agree on. Files may have been saved anew, so their hashes are left out."""
    source = protocol.source
    kept = ("native_rate_verified", "intake", "excluded_labels", "track_loss_label", "annotators")
    facts = {name: getattr(protocol, name) for name in (*kept, "held_out", "fold_participants")}
    if protocol.fold_stimuli:
        facts["fold_stimuli"] = protocol.fold_stimuli
    if protocol.fold_track_loss_labels:
        facts["fold_track_loss_labels"] = protocol.fold_track_loss_labels
    facts["intake"] = structs.replace(protocol.intake, eyes=None)  # Older reports lack those.
    if isinstance(source, TableSource):
        facts["coding"] = source.coding
    annotators = None if isinstance(source, CombinedSource) else source.annotators
    return {**facts, "resampling": bool(protocol.resampling), "source": annotators}
