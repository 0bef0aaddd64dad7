"""How fast SequenceEnsemble labels once it is fitted, beside REMoDNaV: fitted.py LUND2013_FOLDER.

It is the model that `detect` fits. The gaze is synthetic, and each time is the median of three new
recordings.
"""

import statistics
import sys
import time

import numpy as np
from measuring import print_header, print_row

from gazeforge import Trial
from gazeforge.analyses.detection.run import DetectionRun
from gazeforge.corpora.simulation import SCREEN, simulate_trial

# The rate, the number of trials, the minutes of each, and the noise at 60 Hz in degrees.
CASES = {
    "An hour at 60 Hz, as one trial": (60, 1, 60, 0.7),
    "10 minutes at 500 Hz, as one trial": (500, 1, 10, 0.05),
    "An hour at 500 Hz, as 60 trials": (500, 60, 1, 0.05),
}


def recording(random, rate_hz, minutes, noise_deg):
    time_ms, gaze, _ = simulate_trial(random, minutes * 3600, noise_deg)
    if rate_hz != 60:
        fine_ms = np.arange(minutes * 60 * rate_hz) * 1000 / rate_hz
        jitter = random.normal(0, 0.01, (2, len(fine_ms)))
        time_ms, gaze = fine_ms, np.interp(fine_ms, time_ms, gaze) + jitter[0] + 1j * jitter[1]
    return Trial("p", "t", time_ms, *SCREEN.pixels(gaze.real, gaze.imag), rate_hz, SCREEN)


def timed(labeller, rate_hz, count, minutes, noise_deg):
    random, seconds = np.random.RandomState(9), []
    labeller.label([recording(random, rate_hz, 1, noise_deg)])  # This fits it.
    for _ in range(3):
        trials = [recording(random, rate_hz, minutes, noise_deg) for _ in range(count)]
        start = time.perf_counter()
        labeller.label(trials)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def labeller_for(model, training=(), **resources):
    return DetectionRun(None, training, {"models": model, **resources}, cache=False).labeller


ours, theirs = labeller_for("SequenceEnsemble", [sys.argv[1]]), labeller_for("REMoDNaV", jobs=1)
print_header("Gaze", "SequenceEnsemble", "Samples per second", "REMoDNaV")
for name, case in CASES.items():
    seconds, samples = timed(ours, *case), case[0] * case[1] * case[2] * 60
    print_row(
        name, f"{seconds:.3g} s", f"{samples / seconds:,.0f}", f"{timed(theirs, *case):.3g} s"
    )
