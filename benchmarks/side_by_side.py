"""GazeForge beside the peer, on the same inputs: side_by_side.py PEER_ENVIRONMENT DATA_FOLDER.

The peer is the unrelated `gazeforge==0.1.0a2` from PyPI, installed in an environment of its own
and run as a black box. DATA_FOLDER is laid out as for the tests. Every run is a new process with
compiled bytecode and no cache.
"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import OURS, measure, print_header, print_row, time_call

import gazeforge

REPOSITORY = Path(__file__).parents[1]
PEER, DATA = Path(sys.argv[1]).resolve() / "bin", Path(sys.argv[2]).resolve()
SUITE = """--target-rate 60 --min-label-purity 0.75 --n-splits 5 --ivt-threshold-deg-s 45
    --target-rates 120,90,60,30 --purities 0.60,0.75,0.90"""
PEER_SETTINGS = "--n-estimators 200 --forest-row-fraction 1 --mlp-epochs 200 --hidden-layers 64,32"
COLUMNS = ["participant_id", "trial_id", "timestamp_ms", "x_px", "y_px", "event_label"]


def prepare(work):
    for folder in (OURS.parent, PEER.parent, REPOSITORY / "gazeforge"):
        measure("sh", "-c", 'python -m compileall -q "$0" || true', folder, cwd=work)
    gazeforge.fetch_lund2013(work / "lund", mirror=DATA / "lund2013")
    hooge = gazeforge.import_recordings(
        DATA / "hooge2018/ETdata",
        columns="time=timestamp_ms,x=x_px,y=y_px",
        labels=DATA / "hooge2018/coderSettings",
        label_columns="Trial=trial_id,FixStart=start,FixEnd=end",
        label_time_unit="ms",
        label_ends="inclusive",
        interval_label="fixation",
        uncovered_label="other",
    )
    columns = [*COLUMNS, "annotator_id"]
    hooge.data[columns].to_csv(work / "hooge.csv", index=False)
    spec = json.loads((REPOSITORY / "tests/fixtures/ibdt-spec.json").read_bytes())
    del spec["citation"], spec["track_loss_label"]  # Keys that only we know.
    (work / "ibdt.json").write_text(json.dumps(spec))
    spec |= {"name": "Hooge2018", "human_annotator_count": 12, "expected_sampling_rate_hz": 300}
    spec["column_map"] = {name: name for name in columns}
    (work / "hooge.json").write_text(json.dumps(spec))
    (work / "ibdt.csv").symlink_to(DATA / "ibdt/ibdt.csv")


def show(title, peer, ours):
    def cell(cost):
        return f"{cost.wall_s:.3g} s, {cost.cpu_s:.3g} CPU s, {cost.memory_mb:.0f} MB"

    print_row(title, cell(peer), cell(ours), f"{peer.wall_s / ours.wall_s:.3g}x")


def main(work):
    def ours(line, repeats=3):
        return measure("gazeforge", *line.split(), cwd=work, repeats=repeats)

    def peer(line, repeats=1):
        return measure("gazeforge", *line.split(), cwd=work, bin_folder=PEER, repeats=repeats)

    prepare(work)
    print_header("Work", "Peer", "GazeForge", "Ratio")
    suite = ours(f"lund2013-suite lund ours {SUITE} --overwrite")
    show("`lund2013-suite`", peer(f"lund2013-suite {DATA / 'lund2013'} theirs {SUITE}"), suite)
    primary = peer(f"lund2013-benchmark {DATA / 'lund2013'}")
    show("`lund2013-benchmark`", primary, ours("lund2013-benchmark lund"))
    show(
        "The same, with the peer's settings",
        primary,
        ours(f"lund2013-benchmark lund {PEER_SETTINGS}", 1),
    )
    line = "native-event-benchmark ibdt.csv ibdt.json --ivt-threshold-px-s 200"
    show("`native-event-benchmark`, I-BDT", peer(line), ours(line))
    line = "native-event-agreement hooge.csv hooge.json"
    one_pair = peer(pair := f"{line} --left-annotator MN --right-annotator RA", 3)
    show("`native-event-agreement`, Hooge", one_pair, ours(pair))
    show("All 66 pairs against the peer's one", one_pair, ours(line))
    for call in (
        ("evaluate_sample_event_predictions", 72_000, 20),
        ("resample_labeled_gaze", 10**6, 20),
    ):
        costs = (time_call(*call, cwd=work, bin_folder=folder) for folder in (PEER, OURS))
        show(f"`{call[0]}`, {call[1]:,} samples", *costs)
    validate = peer("lund2013-suite-validate theirs", 5)
    show("`lund2013-suite-validate`", validate, ours("lund2013-suite-validate ours", 5))
    show("`verify` on this project, against that", validate, ours(f"verify {REPOSITORY}", 5))
    show("`--help`", peer("--help", 5), ours("--help", 5))


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
