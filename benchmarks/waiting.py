"""The commands that people wait for, on real data: waiting.py DATA_FOLDER [REVISION].

DATA_FOLDER is laid out as for the tests. The code is that of REVISION, by default HEAD, in a fresh
clone, so that two revisions can be timed one after the other. Only what every revision has is run.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import measure, print_header, print_row

from gazeforge.corpora.datasets import load_dataset
from gazeforge.samples.frames import to_frame
from gazeforge.schema.settings import Settings

REPOSITORY, DATA = Path(__file__).parents[1], Path(sys.argv[1]).resolve()
REVISION = sys.argv[2] if sys.argv[2:] else "HEAD"
DETECT = (
    "gazeforge detect ../hooge.csv --train-on external/lund2013 --output ../labelled --overwrite"
)
COMMANDS = {
    "`dvc repro seal`: fetching and the Lund2013 suite": "dvc repro seal",
    "Then `dvc repro leaderboard`": "dvc repro leaderboard",
    "`report` on the suite and that leaderboard": "gazeforge report validation --output ../site",
    "`detect` on Hooge2018's 70 participants at 60 Hz": DETECT,
    "The same again": DETECT,
    "`demo`": "gazeforge demo ../demo",
}


def write_hooge(path):
    trials = load_dataset(DATA / "hooge2018", Settings()).by_annotator["RA"].values()
    table = to_frame(list(trials)).drop(columns=["sampling_rate_hz", "event_label"])
    table[table.groupby("trial_id").cumcount() % 5 == 0].to_csv(path, index=False)


with tempfile.TemporaryDirectory() as folder:
    clone = Path(folder, "clone")
    measure("git", "clone", REPOSITORY, clone, cwd=folder)
    measure("git", "checkout", REVISION, cwd=clone)
    measure("python", "-m", "compileall", "-q", "gazeforge", cwd=clone)
    shutil.rmtree(clone / "validation")
    (clone / "dvc.lock").unlink()
    write_hooge(Path(folder, "hooge.csv"))
    os.environ |= {"PYTHONPATH": str(clone), "GAZEFORGE_LUND2013_MIRROR": str(DATA / "lund2013")}
    print_header("Work", "Time", "Memory")
    for name, line in COMMANDS.items():
        cost = measure(*line.split(), cwd=clone)
        print_row(name, f"{cost.wall_s:.3g} s", f"{cost.memory_mb:,.0f} MB")
