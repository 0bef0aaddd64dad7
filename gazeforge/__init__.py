"""Score eye-movement event detectors against human experts, and freeze the result as evidence.

The public names load on first use, so that checking evidence never waits for NumPy.
"""

from importlib import import_module
from typing import Any

from gazeforge.version import __version__ as __version__

_PUBLIC = {
    "analyses.detection.detect": ["detect_events"],
    "analyses.detection.label_gaze": ["label_gaze"],
    "analyses.evaluation": [
        "evaluate_event_intervals",
        "evaluate_sample_event_predictions",
        "evaluate_sample_labels",
        "match_event_intervals",
        "samples_to_event_intervals",
    ],
    "analyses.resampled_tables": ["resample_labeled_gaze"],
    "annotation.planning": ["plan_annotation"],
    "annotation.review": ["list_disagreements"],
    "detectors.interface": ["Detector", "Labelling"],
    "errors": ["GazeForgeError"],
    "evidence.diff": ["diff_evidence"],
    "evidence.freezing": ["freeze_benchmark_report", "load_report"],
    "evidence.signatures": ["sign_suite"],
    "projects.verifying": ["verify"],
    "evidence.verify_suites": ["validate_suite"],
    "presets.any_corpus": ["run_benchmark", "run_cross_dataset_validation", "run_transfer"],
    "presets.fetching": ["fetch_corpus", "fetch_lund2013"],
    "presets.grouped": ["compare_event_models_grouped"],
    "presets.lab": [
        "run_native_event_agreement",
        "run_native_event_benchmark",
        "run_native_event_suite",
    ],
    "presets.lund2013": [
        "compare_lund2013_annotators",
        "load_lund2013_directory",
        "load_lund2013_mat",
        "prepare_lund2013_benchmark",
        "run_lund2013_event_benchmark",
        "run_lund2013_leaderboard",
        "run_lund2013_sensitivity",
        "run_lund2013_suite",
    ],
    "projects.leaderboard": ["leaderboard"],
    "projects.lab": ["init_project"],
    "projects.packing": ["pack_evidence"],
    "readers.importing": ["import_recordings"],
    "rendering.site": ["build_site"],
    "samples.trial": ["Trial"],
    "schema.protocol": ["Protocol"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gazeforge' has no attribute {name!r}")
    return getattr(import_module(f"gazeforge.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
