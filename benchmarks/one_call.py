"""Time one public function on synthetic samples: one_call.py FUNCTION ROWS TRIALS.

It uses only what the specification defines, so it runs against the peer as well.
"""

import sys
import time

import numpy as np
import pandas as pd

import gazeforge

name, rows, trials = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.RandomState(0)
rate_hz = 500 if name == "resample_labeled_gaze" else 60
trial = np.arange(rows) // (rows // trials)
lengths = random.randint(1, 5, rows // 4) * np.tile([8, 1], rows // 8 + 1)[: rows // 4]
codes = np.repeat(np.arange(len(lengths)) % 2, lengths)[:rows]
names = pd.Series(["fixation", "saccade"])
ids = pd.Series([f"p{number}" for number in range(trials)]).array.take(trial)
data = pd.DataFrame(
    {
        "participant_id": ids,
        "trial_id": ids,
        "timestamp_ms": np.arange(rows) % (rows // trials) * 1000 / rate_hz,
        "x_px": np.cumsum(random.normal(size=rows) * (1 + 30 * codes)),
        "y_px": random.normal(size=rows),
        "event_label": names.array.take(codes),
        "predicted_event": names.array.take(np.roll(codes, 1) ^ (random.rand(rows) < 0.01)),
    }
)

arguments = [data]
options = {
    "resample_labeled_gaze": {"target_sampling_rate_hz": 60},
    "compare_event_models_grouped": {"ivt_threshold_px_s": 700},
    "evaluate_sample_labels": {},
    "label_gaze": {"models": "I-VT", "ivt_threshold_px_s": 700},
}.get(name, {"sampling_rate_hz": 60})
if name in ("match_event_intervals", "evaluate_event_intervals"):
    columns = ("predicted_event", "event_label")
    arguments = [gazeforge.samples_to_event_intervals(data, label_col=c) for c in columns]
    options = {}
elif name == "evaluate_sample_labels":
    arguments = [data["event_label"], data["predicted_event"]]

function = getattr(gazeforge, name)
start = time.perf_counter()
function(*arguments, **options)
print(time.perf_counter() - start)
