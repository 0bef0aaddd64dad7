"""The demo: a synthetic study, taken through a real project from exports to a report site."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from gazeforge.annotation.planning import plan_annotation
from gazeforge.corpora import simulation
from gazeforge.errors import EvidenceError, ProtectedError
from gazeforge.evidence.checks import Verdict
from gazeforge.files.documents import json_bytes
from gazeforge.files.repositories import run_dvc
from gazeforge.files.writing import reserve
from gazeforge.presets.any_corpus import run_benchmark
from gazeforge.projects.lab import init_project
from gazeforge.projects.pipeline import FIT_CACHE, SPEC, TABLE
from gazeforge.projects.verifying import verify
from gazeforge.readers.importing import import_recordings
from gazeforge.schema.plans import EXPORTS, LABELS, PLAN
from gazeforge.work.progress import working

NAME = "Synthetic demo study"
SPECIFICATION = {
    "name": NAME,
    "version": "1",
    "source": "Simulated by `gazeforge demo`",
    "license": "CC0-1.0",
    "tracker_model": "None: synthetic data with a GP3's kind of jitter, noise and loss",
    "dataset_status": "synthetic",
    "annotation_origin": "simulated",
    "human_annotator_count": 0,
    "track_loss_label": "blink",
}
IMPORT: dict[str, Any] = {
    "format": "gazepoint",
    "screen_px": "{:g}x{:g}".format(*simulation.SCREEN[:2]),
    "screen_cm": "{:g}x{:g}".format(*simulation.SCREEN[2:4]),
    "distance_cm": simulation.SCREEN.view_distance_physical,
    "label_time_unit": "ms",
    "label_ends": "inclusive",
    "uncovered_label": "undefined",
}
_PLAN: dict[str, Any] = {
    "minutes": 0.5,
    "excerpt_s": 5,
    "annotators": "you",
    "classes": simulation.LABELS,
}
_SETTINGS = {"annotator": simulation.ANNOTATORS[0], "n_splits": 3, "ivt_threshold_deg_s": 100}
_STEPS_S = (1.2, 4.5, 0.4, 4)  # A guess at each step of `run_demo`.


def run_demo(root: Path, tell: Callable[[str], None]) -> tuple[Verdict, Path]:
    """Build the demo project, or bring an earlier one up to date.

    Args:
        root: A new folder, or an earlier demo's.
        tell: Called with a line about each step.

    Returns:
        The project's verdict, and the index of its site.
    """
    is_demo = (root / SPEC).is_file() and json_bytes(NAME).strip() in (root / SPEC).read_bytes()
    if root.exists() and not is_demo and (root.is_file() or any(root.iterdir())):
        raise ProtectedError(f"{root} is not empty. Give the demo a new folder.")
    with working("Demo", _STEPS_S) as progress:
        tell(f"Making a project in {root} for a synthetic 60 Hz study")
        init_project(root, settings=_SETTINGS, import_options=IMPORT, spec=SPECIFICATION)
        samples = None if (root / "dvc.lock").exists() else _write_study(root)
        progress.advance()

        tell("Running `dvc repro`: import, analyses, seal")
        with ThreadPoolExecutor(1) as beside:
            built = beside.submit(run_dvc, root, "repro")
            if samples is not None:
                _fit_ahead(samples, root)
            from gazeforge.rendering.site import build_site  # It loads while DVC works.
        built.result()
        progress.advance()

        tell("Running `gazeforge verify --strict --recompute`")
        verdict = verify(root, strict=True, recompute=True)
        if not verdict:
            raise EvidenceError(repr(verdict))
        progress.advance()

        tell("Running `gazeforge report --traces`")
        return verdict, build_site(root, root / "site", traces=True)


def _write_study(root: Path) -> pd.DataFrame:
    """Write the exports, and a plan for coding them by hand. Returns their samples."""
    exports, files = root / EXPORTS, simulation.simulate_study()
    with reserve(exports, files, overwrite=True) as publish:
        publish(files)
    imported = import_recordings(
        exports, root / TABLE, labels=exports / LABELS, overwrite=True, **IMPORT
    )
    if not (root / PLAN).exists():
        plan_annotation(root / TABLE, folder=root, **_PLAN)
    (root / TABLE).unlink()  # The pipeline replaces no table but its own.
    return imported.data


def _fit_ahead(samples: pd.DataFrame, root: Path) -> None:
    """DVC runs one stage at a time. Meanwhile another core fills the cache for the later ones."""
    for annotator in simulation.ANNOTATORS:
        options = {**_SETTINGS, "annotator": annotator, "cache_dir": root / FIT_CACHE, "jobs": 1}
        run_benchmark((samples, root / SPEC), **options)
