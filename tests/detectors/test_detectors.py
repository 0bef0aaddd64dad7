"""Built-in and third-party detectors, and what keeps their comparison fair."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from helpers import IVT_ONLY, QUICK, SPEC, pooled, study, write_study
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

import gazeforge
from gazeforge import GazeForgeError, Labelling, Trial
from gazeforge.detectors.features import features, named_features
from gazeforge.detectors.interface import Task
from gazeforge.detectors.ivt import VelocityThreshold
from gazeforge.detectors.motion import Motion
from gazeforge.detectors.viterbi import viterbi

ALL = "I-VT,RandomForest,ContextMLP,SequenceEnsemble"
TABLE = study(annotators="a")


def compare(table=TABLE, **options):
    return gazeforge.compare_event_models_grouped(table, **QUICK | options)


def trial(x_px):
    x = np.array(x_px, dtype=float)
    return Trial("p", "t", np.arange(len(x)) * 10.0, x, x * 0, 100)


def ivt(smoothing_ms=0):
    return VelocityThreshold(Task("blink", seed=0), None, 100, smoothing_ms)


def test_ivt_is_strictly_above_and_never_calls_loss_a_fixation():
    [labels] = ivt().label([trial([0, 1, 3, np.nan, 50, 50])])
    assert "".join(label[0] for label in labels) == "ffsbff"


def test_smoothing_quiets_alternating_noise():
    shaky = trial([0, 2] * 5)
    assert set(next(ivt().label([shaky]))[1:]) == {"saccade"}
    assert set(next(ivt(smoothing_ms=30).label([shaky]))) == {"fixation"}


@given(st.integers(1, 7), st.integers(0, 1000))
def test_viterbi_equals_brute_force(length, seed):
    random = np.random.RandomState(seed)
    emission, transition = random.normal(size=(length, 3)), random.normal(size=(3, 3))

    def score(path):
        return emission[range(length), path].sum() + sum(transition[s] for s in pairwise(path))

    assert tuple(viterbi(emission, transition)) == max(product(range(3), repeat=length), key=score)


def test_features_do_not_see_where_gaze_is():
    here = trial(np.random.RandomState(0).normal(size=300).cumsum())
    there = replace(here, x_px=here.x_px + 512, y_px=here.y_px - 256)
    assert features(there, 1000) == pytest.approx(features(here, 1000), abs=1e-3)


def test_features_have_names_that_say_what_they_hold():
    x_px = np.concatenate([np.zeros(50), [100], np.full(49, 200.0), [np.nan], np.full(50, 200.0)])
    found = dict(named_features(Motion(trial(x_px)), 1000))
    assert len(found) == features(trial(x_px), 1000).shape[1]
    assert np.exp(found["speed_in"][50]) - 1 == pytest.approx(100 / 0.01)
    assert np.expm1(found["time_until_loss"][95]) * 10 == pytest.approx(50)
    assert np.exp(found["last_saccade_amplitude"][70]) == pytest.approx(200, abs=0.2)


def test_row_order_changes_nothing_and_folds_keep_people_apart():
    ordered, shuffled = compare(), compare(TABLE.sample(frac=1, random_state=0))
    assert shuffled.metrics == ordered.metrics
    assert (ordered.predictions.groupby("participant_id")["fold"].nunique() == 1).all()
    assert ordered.pooled["n"].tolist() == [len(TABLE)] * 3


def test_awkward_trials_and_a_class_that_training_lacks():
    table = study(length=900, annotators="a")
    rows = table.groupby("trial_id").cumcount()
    half = (table["trial_id"] == "t0") & ~rows.between(225, 674)
    table.loc[half | (table["trial_id"] == "t1"), "x_px"] = np.nan
    table.loc[(table["trial_id"] == "t3") & (rows < 20), "event_label"] = "pso"
    table = table[(table["trial_id"] != "t2") | (rows == 0)]
    result = compare(table, models=ALL)
    answers = result.predictions.filter(like="prediction:")
    assert set(answers[table["x_px"].isna().to_numpy()].stack()) == {"blink"}
    assert result.pooled["n"].tolist() == [len(table)] * 4
    assert result.per_class.query("event_label == 'pso'")["recall"].tolist() == [0] * 4


@pytest.mark.parametrize(("asked_ms", "radius", "width"), [(0, 1, 1), (50, 3, 3), (1e6, 399, 400)])
def test_windows_report_their_effective_size(asked_ms, radius, width):
    windows = compare(context_radius_ms=asked_ms or 1, ivt_smoothing_ms=asked_ms).metrics["windows"]
    assert windows["context_radius"]["samples"] == [radius, radius]
    assert windows["ivt_smoothing"]["samples"] == [width, width]


def test_ivt_reports_the_share_of_fast_steps_inside_fixations():
    table = TABLE.assign(event_label="fixation", x_px=np.arange(len(TABLE)) // 4 * 100.0, y_px=0.0)
    table.loc[table.groupby(["trial_id", "annotator_id"]).head(1).index, "event_label"] = "saccade"
    options = {"models": "I-VT", "ivt_threshold_deg_s": None, "ivt_threshold_px_s": 700}
    share = compare(table, **options).metrics["ivt"]["fixation_steps_over_threshold"]
    assert share == pytest.approx(99 / 398, abs=1e-6)


def test_training_on_excerpts_still_learns():
    table = study(length=4000, annotators="a")
    assert compare(table, models="RandomForest", max_training_rows=4000).pooled["accuracy"][0] > 0.8


class Majority:
    """Learns the commonest label, and checks what the harness shows it."""

    def fit(self, trials):
        assert not hasattr(self, "seen")
        self.seen = {trial.participant_id for trial in trials}
        self.answer = pd.Series(trials[0].labels[trials[0].scored]).mode()[0]

    def label(self, trials):
        for trial in trials:
            assert trial.labels is None and trial.participant_id not in self.seen
            yield Labelling([self.answer] * len(trial), {self.answer: np.ones(len(trial))})


def test_own_detectors_and_scikit_learn_classifiers_compete():
    models = [Majority(), {"Tree": DecisionTreeClassifier()}, RidgeClassifier(), "I-VT"]
    scores = compare(models=models, jobs=1).pooled.set_index("model")
    share = (TABLE["event_label"] == "fixation").mean()
    assert scores.loc["Majority", "accuracy"] == pytest.approx(share, abs=1e-6)
    assert scores.loc["Majority", "brier"] == pytest.approx(2 * (1 - share), abs=1e-5)
    assert scores.loc["Tree", "accuracy"] > share
    assert np.isnan(scores.loc["RidgeClassifier", "brier"])


def test_a_detector_that_edits_its_input_harms_no_other():
    class Careless:
        def label(self, trials):
            for trial in trials:
                trial.x_px[:] = 0
                yield ["fixation"] * len(trial)

    together, alone = compare(models=[Careless(), "I-VT"]), compare(models="I-VT")
    assert together.metrics["pooled"][1] == alone.metrics["pooled"][0]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda trials: [], "0 answers for 6 trials"),
        (lambda trials: [["a"]] * len(trials), "expected 400 labels"),
        (lambda trials: [Labelling(["a"] * 400, {"a": [2] * 400})] * 6, "add up to 1"),
        (lambda trials: [["FIXA"] * 400] * 6, "answers fixa, so it could never match"),
        (lambda trials: 1 / 0, "failed with ZeroDivisionError.*test_detectors.py"),
    ],
)
def test_a_faulty_detector_is_named(answer, message):
    with pytest.raises(GazeForgeError, match=message):
        compare(models=[type("Faulty", (), {"label": staticmethod(answer)})()])


def test_a_factory_runs_from_the_command_line_and_never_from_a_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(__import__("sys").path))
    (tmp_path / "my_models.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "def bayes():\n    open('imported', 'w').close()\n    return GaussianNB()\n"
    )
    files = write_study(tmp_path)
    options = ["--annotator", "a", "--models", "my_models:bayes", "--jobs", 1, "--output", "r.json"]
    assert "bayes" in cli("native-event-benchmark", *files, *options).out
    (tmp_path / "imported").unlink()
    assert cli("verify", "r.json", "--strict", "--recompute", "--data", files[0]).code == 0
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.iloc[1:], "trial 't0' has 399 rows; expected 400"),
        (
            lambda rows: rows.assign(timestamp_ms=rows["timestamp_ms"] + 5),
            "0 rows with timestamp_ms 0",
        ),
        (lambda rows: pd.concat([rows, rows[:1]]), "2 rows with timestamp_ms 0"),
        (lambda rows: rows.assign(predicted_event="7"), "could never match"),
    ],
)
def test_external_predictions_must_align(cli, tmp_path, spoil, message):
    rows = TABLE.rename(columns={"event_label": "predicted_event"})
    spoil(rows).to_csv(tmp_path / "vendor.csv", index=False)
    given = f"Vendor={tmp_path / 'vendor.csv'}"
    done = cli(
        "native-event-benchmark", *write_study(tmp_path, TABLE), *IVT_ONLY, "--predictions", given
    )
    assert done.code == 1 and message in done.err


def test_external_labels_score_as_the_second_annotator_who_made_them(tmp_path):
    table = study()
    theirs = table.query("annotator_id == 'b'").rename(columns={"event_label": "predicted_event"})
    theirs.round({"timestamp_ms": 0})[::-1].to_csv(tmp_path / "b.csv")
    options = {"annotator": "a", "models": "I-VT", "predictions": {"B": tmp_path / "b.csv"}}
    result = gazeforge.run_native_event_benchmark(table, SPEC, **QUICK, **options)
    external, human = pooled(result, "B"), pooled(result, "Second annotator")
    assert external == human | {"model": "B", "role": "external"}
    assert any("made elsewhere" in limit for limit in result["protocol"]["limits"])
