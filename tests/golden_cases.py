"""What each method gives on fixed synthetic input. `test_golden.py` compares it with `golden/`.

After raising a method's version, run `python tests/golden_cases.py` to record its new output.
"""

import hashlib
import io
import json
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from helpers import SPEC, intervals, study, write_bids, write_lund_layout
from tiny_exports import EXPORTS

import gazeforge
from gazeforge.corpora.datasets import load_dataset
from gazeforge.detectors.features import features
from gazeforge.detectors.sequence_features import drift_features, timing_features
from gazeforge.metrics.quality import measure_loss, measure_noise
from gazeforge.samples.frames import to_frame
from gazeforge.samples.geometry import Geometry
from gazeforge.samples.noise import add_noise
from gazeforge.schema import registry
from gazeforge.schema.settings import Settings

GOLDEN = Path(__file__).with_name("golden")
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
QUICK = {"n_splits": 3, "bootstrap_resamples": 100, "jobs": 1}
SAMPLE_COLUMNS = ["participant_id", "trial_id", "timestamp_ms", "x_px", "y_px"]


def columns(frame, names=None):
    return json.loads(frame[names or list(frame)].to_json(orient="values"))


def written(name, text):
    (FOLDER / name).write_text(text)
    return FOLDER / name


@cache
def lund_layout():
    return write_lund_layout(FOLDER / "lund")


@cache
def comparison(model="I-VT"):
    """One detector at a derived rate."""
    return gazeforge.run_lund2013_event_benchmark(lund_layout(), models=model, **QUICK)


def pooled_scores(model, keep):
    row = comparison(model)["metrics"]["pooled"][0]
    return {name: row[name] for name in keep}


def trial():
    rows = study(1, 200, annotators="a")
    gaze = (rows[name].to_numpy() for name in ("timestamp_ms", "x_px", "y_px"))
    return gazeforge.Trial("p", "t", *gaze, 60, Geometry(1920, 1080, 53, 30, 65))


def reader(name):
    path = written(f"{name}.csv", EXPORTS[name])
    options = {"format": name, "screen_px": "1920x1080", "missing_values": "-1"}
    return columns(gazeforge.import_recordings(path, **options).data, SAMPLE_COLUMNS)


def bids():
    folder = write_bids(FOLDER / "bids")
    return columns(gazeforge.import_recordings(folder).data, [*SAMPLE_COLUMNS, "stimulus_type"])


def detector(name):
    rows = comparison(name).comparison.predictions
    probabilities = rows.filter(like="probability:").astype(float).groupby(rows["fold"]).mean()
    shares = pd.crosstab(rows["fold"], rows[f"prediction:{name}"], normalize="index")
    scores = pooled_scores(name, ["accuracy", "brier"])
    return {"shares": columns(shares), "probabilities": columns(probabilities), **scores}


def importing():
    files = [written(f"P0{n}_run.csv", EXPORTS["table"].replace("900", f"90{n}")) for n in (1, 2)]
    screen = {"screen_px": "1920x1080", "screen_cm": "53x30", "distance_cm": 65}
    data = gazeforge.import_recordings(files, participant_pattern=r"^P\d+", **screen).data
    return columns(data, [*SAMPLE_COLUMNS, "screen_width_physical", "view_distance_physical"])


def interval_tables():
    rows = "".join(f"{time * 10 / 3},{500 + time},400\n" for time in range(9))
    gaze = written("t.csv", "timestamp_ms,x_px,y_px\n" + rows)
    labels = written("a.csv", "trial_id,start,end,label\nt,0,6.67,Fixation\nt,13.33,26.67,saccade")
    found = {}
    for ends in ("inclusive", "exclusive"):
        declared = {"label_time_unit": "ms", "label_ends": ends, "uncovered_label": "other"}
        data = gazeforge.import_recordings(gaze, labels=labels, **declared).data
        found[ends] = data["event_label"].tolist()
    return found


def coded_excerpts():
    gaze = written("g.csv", "timestamp_ms,x_px,y_px\n0,500,400\n10,501,400\n20,502,400\n30,,\n")
    values = np.array([[10, 20, 30], [501, 502, -1e12], [400, 400, -1e12]]) * 1000
    sha256 = hashlib.sha256(values.astype("<i8").tobytes()).hexdigest()
    rows = pd.DataFrame({"start_ms": [10, 30], "end_ms": [20, 30], "event_label": ["F", "blink"]})
    rows = rows.assign(participant_id="g", trial_id="g", excerpt=1, status="finished")
    rows = rows.assign(samples_sha256=sha256, plan_sha256="ab", label_origin="manual")
    # All agree, so the consensus needs no reviewer, and its own outdated rows do not count.
    outdated = rows.assign(label_origin="consensus", event_label="saccade", settles="ann: saccade")
    tables = {name: rows.assign(annotator_id=name) for name in ("ann", "ben")}
    files = [written(f"{k}.csv", v.to_csv()) for k, v in (tables | {"consensus": outdated}).items()]
    data = gazeforge.import_recordings(gaze, labels=files).data
    return columns(data, ["event_label", "annotator_id", "plan_sha256"])


def lund2013():
    data = gazeforge.load_lund2013_directory(lund_layout()).data
    return columns(data[::499], [*SAMPLE_COLUMNS, "event_label", "stimulus_type"])


def native():
    table = study().fillna(-32768).replace({"event_label": {"saccade": "2.0"}})
    spec = SPEC | {"missing_gaze_values": [-32768], "label_map": {"2": "Saccade"}}
    protocol = gazeforge.run_native_event_agreement(table, spec)["protocol"]
    rate_hz = protocol["intake"]["observed_sampling_rate_hz"]
    return {"rate_hz": rate_hz, **protocol["source"]["stream_fingerprints_sha256"]}


def resampling():
    table = study(1, 200, annotators="a")
    table.loc[[20, 21, 22, 23, *range(40, 47)], "x_px"] = np.nan
    derived = gazeforge.resample_labeled_gaze(table, target_sampling_rate_hz=18)
    return columns(derived.data, ["timestamp_ms", "x_px", "event_label"])


def windowed_rms(shown):
    """A fixed summary of how much gaze jumps, whatever the package takes as noise."""
    steps, width = shown.distance(slice(None, -1), slice(1, None)), shown.rows_in(200)
    windows = steps[: len(steps) // width * width].reshape(-1, width)
    return np.median(np.sqrt(np.nanmean(windows[2 * np.isfinite(windows).sum(1) > width] ** 2, 1)))


def noise():
    white = add_noise(trial(), 1, 0)
    return [*white.x_px[:5], windowed_rms(white)]


def segmentation():
    table = study(1, 200, annotators="a").drop(index=[30, 50, 51, 70, 71, 72])
    table.loc[90:92, "event_label"] = "undefined"
    return columns(gazeforge.samples_to_event_intervals(table))


def optimal_iou():
    reference = intervals(("a", 0, 100), ("a", 100, 160), ("b", 160, 200), ("a", 210, 250))
    predicted = intervals(("a", 0, 40), ("a", 40, 130), ("a", 130, 200), ("a", 210, 230))
    tables = (gazeforge.match_event_intervals(predicted, reference, min_iou=t) for t in (0.2, 0.5))
    return [columns(table, ["status", "iou"]) for table in tables]


def agreement():
    metrics = gazeforge.compare_lund2013_annotators(lund_layout(), target_sampling_rate_hz=60)
    found = {
        view: metrics["metrics"][view]["confusion_matrix"] for view in ("all_labels", "retained")
    }
    return found | {"events": metrics["metrics"]["events"]["left_as_reference"]["matched_events"]}


def comparing():
    metrics = comparison()["metrics"]
    return {
        "confusion": metrics["confusion"],
        "events": [row["predicted_events"] for row in metrics["pooled"]],
        "by_fold": [row["by_fold"] for row in metrics["differences"]],
        "sd": [row["accuracy_std"] for row in metrics["summary"]],
    }


def source_rate_events():
    rows = comparison()["metrics"]["source_rate_events"]
    return [{name: row[name] for name in row if "_sd_" not in name} for row in rows]


def folds():
    table = study(7, 100, annotators="a").drop(index=range(20))
    options = {"models": "I-VT", "ivt_threshold_deg_s": 100, **QUICK}
    report = gazeforge.run_native_event_benchmark(table, SPEC, **options)
    return report["protocol"]["fold_participants"]


def track_loss_label():
    table = study(annotators="a")
    others = table["participant_id"] != "p0"
    table.loc[others, "event_label"] = table["event_label"].replace({"blink": "noise"})
    options = {"models": "I-VT", "ivt_threshold_deg_s": 100, **QUICK}
    rows = gazeforge.compare_event_models_grouped(table, **options).predictions
    lost = rows[table["x_px"].isna().to_numpy()]
    return columns(lost[["participant_id", "prediction:I-VT"]].drop_duplicates())


def cross_dataset():
    other = study(annotators="a", seed=2).replace({"event_label": {"pursuit": "drift"}})
    datasets = [(study(annotators="a"), SPEC), (other, SPEC | {"name": "Two"})]
    result = gazeforge.run_cross_dataset_validation(datasets, models="RandomForest", jobs=1)
    rows = result.comparison.predictions
    answered = rows.groupby("fold")["prediction:RandomForest"].agg(lambda c: sorted(set(c)))
    return {"scored": int(rows["scored"].sum()), "answered": answered.tolist()}


def sample_classifier():
    from sklearn.naive_bayes import GaussianNB

    table, options = study(length=3000, annotators="a"), {"max_training_rows": 4000, **QUICK}
    result = gazeforge.compare_event_models_grouped(table, models=[GaussianNB()], **options)
    return columns(result.pooled, ["accuracy", "brier"])


@cache
def witnessed():
    """A model that tells what it was shown: where gaze is lost, and how noisy its training is."""

    class Witness:
        def fit(self, trials):
            self.noise = [windowed_rms(trial) for trial in trials]

        def label(self, trials):
            shown.extend([*self.noise, *(int(trial.lost.sum()) for trial in trials)])
            return [np.where(t.speed() > 100, "saccade", "fixation") for t in trials]

    shown = []
    table = study(1, 200, annotators="a", seed=5, noise_deg=1)
    for length in range(1, 9):  # Dropouts on both sides of the longest that is bridged.
        table.loc[length * 20 : length * 21 - 1, "x_px"] = np.nan
    table.to_parquet(FOLDER / "new.parquet")
    options = {"train_on": lund_layout(), "models": [Witness()], "overwrite": True}
    gazeforge.detect_events(FOLDER / "new.parquet", FOLDER / "labelled", **options)
    events = pd.read_csv(FOLDER / "labelled/new.events.csv")
    kept = ["event_label", "start_ms", "end_ms", "x_px", "amplitude_deg", "peak_speed_deg_s"]
    return {"shown": shown[:-1], "events": [shown[-1], *columns(events[:12], kept)]}


def transfer():
    datasets = [lund_layout(), (study(annotators="a"), SPEC)]
    result = gazeforge.run_transfer(datasets, models="sklearn.naive_bayes:GaussianNB", **QUICK)
    return columns(result.summary, ["model", "accuracy"])


def public_corpus(name, files):
    for path, content in files.items():
        (FOLDER / name / path).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name / path).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
    by_annotator = load_dataset(FOLDER / name, Settings()).by_annotator
    return {who: columns(to_frame(list(own.values()))) for who, own in by_annotator.items()}


def gazecom():
    rows = "@DATA\n1000,5,6,1,1,1,1\n6000,7,8,0,2,2,4\n9000,0,0,1,2,2,4\n13000,9,9,1,1,1,3\n%\n"
    return public_corpus("gazecom", {"AAF_beach.arff": rows, "SSK_beach.arff": rows})


def irf():
    kinds = [("t", "f8"), ("x", "f4"), ("y", "f4"), ("status", "?"), ("evt", "u1")]
    rows = np.array([(0, 1, 2, True, 1), (0.001, 1, 2, False, 5), (0.002, -3, 0, True, 3)], kinds)
    np.save(file := io.BytesIO(), rows)
    return public_corpus("irf", {f"lookAtPoint_EL_S{n}.npy": file.getvalue() for n in (1, 3)})


def hooge2018():
    gaze = "time\tx\ty\n0\t5\t6\n3.333\t6\t6\n6.667\t7\t6\n10\tnan\tnan\n"
    fixations = "Trial\tFixStart\tFixEnd\nadult_1\t0\t3.33\n"
    files = {"ETdata/adult_1.txt": gaze, "coderSettings/RA.txt": fixations}
    return public_corpus("hooge2018", files)


def ibdt():
    journal = "v1\ntimestamp\teye_valid\teye_x\teye_y\n"
    journal += "100\t1\t5\t6\n133\t0\t5\t6\n167\t1\t9\t6\n"
    files = {"1/2/journal-0000.txt": journal, "1/2/reviewed.csv": "0,0,100\n1,3,133\n2,2,167\n"}
    return public_corpus("ibdt", files)


def sequence_features():
    drift = drift_features(trial(), trial().speed() > 100, 1000, far=True)
    return (
        np.hstack([timing_features(trial(), 1000), drift])
        .astype(float)
        .mean(axis=0)
        .round(5)
        .tolist()
    )


def classic(name):
    report = gazeforge.run_lund2013_event_benchmark(
        lund_layout(), models=name, target_sampling_rate_hz="native", **QUICK
    )
    return report["metrics"]["confusion"][0]


def matcher(name):
    options = {"models": "I-DT", "matcher": name, "event_min_iou": 0, **QUICK}
    row = gazeforge.run_lund2013_event_benchmark(lund_layout(), **options)["metrics"]["pooled"][0]
    return {score: row[score] for score in EVENT_SCORES}


@cache
def tuned_in_pixels():
    table = study(annotators="a").replace({"event_label": {"saccade": "other", "blink": "other"}})
    table = table.loc[:, ~table.columns.str.contains("screen|view")]
    models = "I-VT,I-VDT(window_ms=110, px_per_deg=40)"
    return gazeforge.compare_event_models_grouped(table, models=models, tune=True, **QUICK).metrics


def scores(model, *names):
    return lambda: pooled_scores(model, names)


EVENT_SCORES = [
    *("event_precision", "event_recall", "event_f1", "event_mean_iou", "event_kappa", "event_mcc"),
    *("event_mean_abs_onset_error_ms", "event_mean_offset_error_ms", "split_events"),
]
CLASSICS = ["I-DT", "I-VDT", "Engbert-Kliegl", "Nystrom-Holmqvist", "Tobii-IVT", "REMoDNaV", "I2MC"]
MATCHERS = ["maximum-iou", "binary-maximum-iou", "maximum-overlap", "earliest-overlap"]
CASES = {
    **{name: lambda name=name: reader(name) for name in EXPORTS},
    **{
        name: lambda name=name: detector(name)
        for name in ("I-VT", "RandomForest", "ContextMLP", "SequenceEnsemble")
    },
    **{name: lambda name=name: classic(name) for name in CLASSICS},
    **{name: lambda name=name: matcher(name) for name in MATCHERS},
    "gaze-in-degrees": lambda: tuned_in_pixels()["confusion"][1],
    "class-folding": lambda: tuned_in_pixels()["confusion"][0],
    "ranking": lambda: tuned_in_pixels()["ranking"],
    "tuning": lambda: tuned_in_pixels()["tuning"],
    "bids": bids,
    "import": importing,
    "interval-tables": interval_tables,
    "coded-excerpts": coded_excerpts,
    "lund2013": lund2013,
    "native": native,
    "resampling": resampling,
    "noise": noise,
    "data-quality": lambda: [measure_noise([trial()]), measure_loss(trial())],
    "segmentation": segmentation,
    "optimal-iou": optimal_iou,
    "sample-scores": scores(
        "I-VT", "accuracy", "balanced_accuracy", "macro_f1", "cohen_kappa", "mcc"
    ),
    "event-scores": scores("I-VT", *EVENT_SCORES),
    "calibration-scores": scores("sklearn.naive_bayes:GaussianNB", "brier", "ece"),
    "bootstrap": scores("I-VT", "accuracy_ci", "event_f1_ci"),
    "folds": folds,
    "agreement": agreement,
    "comparison": comparing,
    "source-rate-events": source_rate_events,
    "cross-dataset": cross_dataset,
    "track-loss-label": track_loss_label,
    "features": lambda: features(trial(), 1000).astype(float).mean(axis=0).round(5).tolist(),
    "sample-classifier": sample_classifier,
    "detect": lambda: witnessed()["events"],
    "noise-training": lambda: witnessed()["shown"],
    "transfer": transfer,
    "sequence-features": sequence_features,
    **{case.__name__: case for case in (gazecom, irf, hooge2018, ibdt)},
    "limits": lambda: comparison()["protocol"]["limits"],
}


def golden_file(name):
    return GOLDEN / f"{name}.{registry.installed()[name].version}.json"


if __name__ == "__main__":
    for name, case in CASES.items():
        if not golden_file(name).exists():
            golden_file(name).write_text(json.dumps(case()) + "\n")
            print("Recorded", golden_file(name).name)
