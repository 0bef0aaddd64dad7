"""`detect --like REPORT`: the detector that won a comparison, with its recommended setting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import astuple

from gazeforge.analyses.detection.training_data import TrainingData
from gazeforge.corpora.datasets import Dataset
from gazeforge.corpora.lab import load_lab_corpus
from gazeforge.errors import InputError
from gazeforge.samples.rates import same_rate
from gazeforge.samples.trial import Trial
from gazeforge.schema.entries import Entry
from gazeforge.schema.methods import Values
from gazeforge.schema.reports import BUILT_IN, ComparisonReport, ScreenScale
from gazeforge.schema.settings import Settings
from gazeforge.schema.sources import Source, TableSource, content_fingerprint, datasets_of
from gazeforge.schema.stored import read_report


class Winner(NamedTuple):
    """What a report recommends.

    Attributes:
        entry: The detector with all its parameters, as `--models` takes it.
        rate_hz: The rate at which it was compared, if the report has just one.
        fingerprint: The report's.
        annotator: Whose labels it won on.
        settings: Those of the report that shaped its answers, besides its parameters.
        source: The recordings that it won on.
        screens: Theirs, as far as the report states them.
    """

    entry: str
    rate_hz: float | None
    fingerprint: str
    annotator: str | None
    settings: Values
    source: Source
    screens: Sequence[ScreenScale]

    def training_data(self, dataset: Dataset, settings: Settings) -> TrainingData:
        """Read what it is to learn from. The report's own table is read by its specification.

        Args:
            dataset: What the user named.
            settings: They hold a public corpus's own settings.

        Returns:
            The training data.
        """
        source = self.source
        if isinstance(source, TableSource) and not isinstance(dataset, tuple):
            with suppress(InputError):
                corpus = load_lab_corpus(dataset, source.specification)
                if content_fingerprint(datasets_of(corpus.source)[0]) == content_fingerprint(
                    source
                ):
                    return TrainingData.of(corpus)
        return TrainingData.load(dataset, settings)

    def as_scored(self, trials: list[Trial], screens: Sequence[ScreenScale]) -> list[Trial]:
        """Give the detector recordings in the unit that it was scored in, or refuse them.

        Args:
            trials: Those that are to be labelled.
            screens: Theirs, as far as they are known.

        Returns:
            The trials. They lack their geometry if `px_per_deg` stood in for it in the report.
        """
        for trial in trials:
            self._require_rate(trial.rate_hz)
        given = Entry.parse(self.entry).given
        has_scale = "px_per_deg" in given and not any(known.width_deg for known in self.screens)
        if has_scale or any("px" in name.split("_") and name != "px_per_deg" for name in given):
            for screen in screens if self.screens else ():
                self._require_screen(screen)
        return [replace(trial, geometry=None) for trial in trials] if has_scale else trials

    def _require_screen(self, screen: ScreenScale) -> None:
        for known in self.screens:
            stretch = (
                screen.width_deg / known.width_deg if screen.width_deg and known.width_deg else 1
            )
            if astuple(screen)[:2] == astuple(known)[:2] and abs(stretch - 1) < 0.1:
                return
        raise InputError(
            f"its screen has {_described(screen)}, but the report's has "
            f"{_described(self.screens[0])}, and {self.entry} measures in pixels. Compare "
            "detectors on this screen, or with a threshold in degrees."
        )

    def _require_rate(self, rate_hz: float) -> None:
        if self.rate_hz and not same_rate(rate_hz, self.rate_hz, tolerance=0.1):
            raise InputError(
                f"it is at {rate_hz:.4g} Hz, and the report compared detectors at "
                f"{self.rate_hz:.4g} Hz. Compare them at this rate, or give --models "
                f'"{self.entry}" to use the setting all the same.'
            )


def _described(screen: ScreenScale) -> str:
    angle = f" over {screen.width_deg:g} degrees" if screen.width_deg else ""
    return f"{screen.width_px:g}x{screen.height_px:g} pixels{angle}"


def winner_of(path: Path) -> Winner:
    """Read a report. Nothing that it names is imported.

    Args:
        path: A comparison.

    Returns:
        Its best built-in detector.
    """
    report = read_report(path)
    ranking = report.metrics.deciding_ranking if isinstance(report, ComparisonReport) else None
    if ranking is None:
        raise InputError(f"{path} ranks no detectors. Make a report with `gazeforge benchmark`.")
    records = {detector.name: detector for detector in report.protocol.detectors}
    best = records.get(ranking.rows[0].model)
    if best is None:
        raise InputError(f"{path} ranks a detector that it does not describe.")
    tuned = report.conditions[0].tuning or ()
    chosen = next((own.recommended for own in tuned if own.model == best.name), {})
    entry = Entry(Entry.parse(best.name).base, {**best.parameters, **chosen})
    if best.role != BUILT_IN or entry.method is None:
        raise InputError(
            f"The winner in {path} is {entry} ({best.role}), which is not built in. Name it, or "
            "the next best, with --models."
        )
    given = {name: value for name, value in entry.given.items() if value is not None}
    rate_hz = report.settings.preparation.target_sampling_rate_hz
    rate_hz = rate_hz or report.protocol.intake.observed_sampling_rate_hz
    fingerprint, annotator = report.report_fingerprint_sha256, report.settings.preparation.annotator
    settings = report.settings.flat(["class_map", "seed"])
    recorded = report.protocol.source, report.protocol.intake.screens or []
    return Winner(
        str(Entry(entry.base, given)), rate_hz, fingerprint, annotator, settings, *recorded
    )
