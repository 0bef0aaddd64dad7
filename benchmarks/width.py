"""Every command and public function whose work grows with the data, on synthetic 60 Hz studies.

width.py [SIZE ...] runs all sizes, or the named ones. A function that only stands behind a command
is timed as that command.
"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import measure, print_header, print_row, time_call

import gazeforge
from gazeforge.corpora.simulation import simulate_study
from gazeforge.projects.demo import IMPORT, SPECIFICATION

SIZES = {"small": (6, 60), "usual": (30, 600), "large": (300, 600)}  # Participants, seconds each.
TABLE, SPEC, OTHER = "data/samples.parquet", "spec.json", "other.parquet other.json"
SETTINGS = {"annotator": "simulated-a", "ivt_threshold_deg_s": 100}


def flags(options):
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


STUDY = f"{TABLE} {SPEC} {flags(SETTINGS)}"
DETECT = f"detect {TABLE} --train-on other.parquet --annotator simulated-a --overwrite --output out"
COMMANDS = {
    "import": f"import exports --labels exports/labels {flags(IMPORT)} --output copy.parquet",
    "native-event-benchmark": f"native-event-benchmark {STUDY}",
    "benchmark --tune": f"benchmark {STUDY} --models I-DT,Engbert-Kliegl --tune",
    "native-event-agreement": f"native-event-agreement {TABLE} {SPEC}",
    "cross-dataset": f"cross-dataset {TABLE} {SPEC} {OTHER} --annotators simulated-a",
    "transfer": f"transfer {TABLE} {SPEC} {OTHER} --annotators simulated-a --models RandomForest",
    "detect": f"{DETECT} --cache-dir models",
    "detect, again": f"{DETECT} --cache-dir models",
    "verify": "verify",
    "verify --recompute": "verify --strict --recompute",
    "report": "report",
    "report --traces": "report --traces",
    "pack": "pack",
    "show": "show evidence",
    "diff": "diff evidence evidence",
    "annotate plan": "annotate plan --minutes 2 --annotators ann,ben",
}
FUNCTIONS = [
    "resample_labeled_gaze",
    "samples_to_event_intervals",
    "match_event_intervals",
    "evaluate_event_intervals",
    "evaluate_sample_event_predictions",
    "evaluate_sample_labels",
    "compare_event_models_grouped",
    "label_gaze",
]


def write_exports(folder, participants, seconds, seed):
    (folder / "labels").mkdir(parents=True, exist_ok=True)
    for name, content in simulate_study(participants, seconds / 2, seed).items():
        (folder / name).write_bytes(content)


def costs_at(work, participants, seconds):
    spec = SPECIFICATION | {"expected_sampling_rate_hz": 60}
    gazeforge.init_project(work, settings=SETTINGS, import_options=IMPORT, spec=spec)
    write_exports(work / "exports", participants, seconds, seed=3)
    other = work / "other"
    write_exports(other, *SIZES["small"], seed=4)
    gazeforge.import_recordings(other, work / "other.parquet", labels=other / "labels", **IMPORT)
    (work / "other.json").write_text(json.dumps(spec | {"name": "Another synthetic study"}))
    yield "`dvc repro`: import, suite and seal", measure("dvc", "repro", cwd=work)
    for name, line in COMMANDS.items():
        command, comma, remark = name.partition(",")
        yield f"`{command}`{comma}{remark}", measure("gazeforge", *line.split(), cwd=work)
    rows = participants * seconds * 60
    for name in FUNCTIONS:
        yield f"`{name}`", time_call(name, rows, participants, cwd=work)
    yield (
        "Event scores of one trial",
        time_call("evaluate_sample_event_predictions", rows, 1, cwd=work),
    )


def cell(cost):
    return f"{cost.wall_s:.3g} s, {cost.memory_mb:,.0f} MB"


def main(sizes):
    table = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, cost in costs_at(Path(folder), *SIZES[size]):
                print(size, name, cell(cost), file=sys.stderr, flush=True)
                table.setdefault(name, []).append(cost)
    print_header("Work", *(size.capitalize() for size in sizes), "Growth")
    for name, costs in table.items():
        before, last = [costs[0], *costs][-2:]
        growth = last.wall_s / before.wall_s, last.memory_mb / max(before.memory_mb, 1)
        print_row(name, *map(cell, costs), "{:.1f}x, {:.1f}x".format(*growth))


main(sys.argv[1:] or list(SIZES))
