"""What the Python API returns: reports, with their tables as data frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from gazeforge.analyses.predictions import decode_table
from gazeforge.display import Displayed
from gazeforge.errors import InputError
from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import HEADLINE, cells_of, describe_condition, pairs_of
from gazeforge.evidence.reports import Report
from gazeforge.samples.frames import with_plain_text


def _records(key: str, text: str) -> Any:
    return property(lambda self: pd.DataFrame(self.metrics[key]), doc=text)


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """Detectors scored on the same held-out rows."""

    metrics: Document
    _predictions: bytes

    summary = _records("summary", "Each model's mean and SD over the folds.")
    pooled = _records("pooled", "Each model's scores on all held-out rows, with 95% intervals.")
    folds = _records("folds", "Each model's scores in each fold.")
    differences = _records("differences", "Model minus baseline, pooled and fold by fold.")
    per_class = _records("per_class", "Sample and event scores for each class.")
    per_stimulus = _records("per_stimulus", "Scores for each stimulus type, or held-out dataset.")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each held-out row's reference, predictions and probabilities."""
        return with_plain_text(decode_table(self._predictions))

    def _frames(self) -> dict[str, Any]:
        return {"Held-out scores, pooled": self.pooled[["model", *HEADLINE]]}


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    """A finished analysis. `freeze_benchmark_report` stores it; `result[key]` reads its report."""

    report: Report

    def __getitem__(self, key: str) -> Any:
        return self.report[key]

    @cached_property
    def comparison(self) -> Comparison:
        if "pooled" not in self["metrics"]:
            raise InputError(f"A {self['kind']} report is no single comparison; see `.summary`.")
        return Comparison(self["metrics"], self.report.predictions_file or b"")

    @property
    def summary(self) -> pd.DataFrame:
        """The headline scores: a row for each model and condition, or each pair of annotators."""
        models = [
            {"reference": describe_condition(cell["condition"])}
            | {name: row[name] for name in ("model", *HEADLINE)}
            for cell in cells_of(self.report)
            for row in cell["pooled"]
        ]
        pairs = [
            {side: pair[side] for side in ("left_annotator", "right_annotator")}
            | {name: pair["all_labels"][name] for name in ("n", "exact_agreement", "cohen_kappa")}
            | {"event_f1": pair["events"]["left_as_reference"]["f1"]}
            for pair in pairs_of(self.report)
        ]
        return pd.DataFrame(models + pairs)

    def _frames(self) -> dict[str, Any]:
        card = self["benchmark"]
        return {f"{card['name']} ({card['dataset_status']}): {self['kind']}": self.summary}


@dataclass(frozen=True, repr=False)
class SuiteResult(Displayed):
    """A frozen suite's reports, by their names in the manifest."""

    reports: dict[str, Report]

    def __getitem__(self, name: str) -> Result:
        return Result(self.reports[name])

    def _frames(self) -> dict[str, Any]:
        return {
            f"{name}: {title}": frame
            for name in self.reports
            for title, frame in self[name]._frames().items()
        }
