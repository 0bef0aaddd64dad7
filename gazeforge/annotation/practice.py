"""`gazeforge annotate practice`: code a public corpus, and then see what its expert made of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import structs
from typing_extensions import override

from gazeforge.analyses.derivation import Derivation
from gazeforge.analyses.evaluation import evaluate_sample_event_predictions, evaluate_sample_labels
from gazeforge.annotation.classes import MOST_CLASSES, defined_classes
from gazeforge.annotation.coding import OPEN, Coding, EditError
from gazeforge.annotation.desk import Desk, Redo, Undo
from gazeforge.annotation.edits import Edit
from gazeforge.annotation.folders import folder_to_read
from gazeforge.annotation.labels_file import LabelsFile
from gazeforge.annotation.planning import Wishes, empty_plan, extended
from gazeforge.annotation.recordings import Shown, cut_out
from gazeforge.annotation.store import Store
from gazeforge.corpora.datasets import load_dataset, reference_annotator
from gazeforge.files.documents import JsonObject
from gazeforge.samples.frames import to_frame
from gazeforge.samples.labels import encode
from gazeforge.schema.cards import card_of
from gazeforge.schema.labels import PRACTICE, UNDEFINED
from gazeforge.schema.plans import PLAN, read_plan
from gazeforge.schema.settings import Settings
from gazeforge.schema.typed_input import parse_fields

MINUTES, EXCERPT_S = 1, 5


class PracticeDesk(Desk):
    """The expert's labels for an excerpt stay here until it is finished, which locks it.

    Args:
        name: Who is practising.
        store: Where their labels go.
        shown: The excerpts.
        expert: What the lane of the expert's labels is called.
        answers: Those labels, for each excerpt.
    """

    task = "Practice"

    def __init__(
        self,
        name: str,
        store: Store,
        shown: Sequence[Shown],
        expert: str,
        answers: Sequence[Coding],
    ) -> None:
        super().__init__(name, store, shown)
        self.expert, self.answers = expert, answers

    @override
    def lanes(self, place: int) -> Mapping[str, Coding]:
        return {self.expert: self.answers[place]} if self.coding(place).is_finished else {}

    @override
    def apply(
        self, place: int, revision: str, edit: Edit | Undo | Redo, selected: slice | None = None
    ) -> None:
        if self.coding(place).is_finished:
            raise EditError("You have seen the expert's labels, so yours stay as they are.")
        super().apply(place, revision, edit, selected)

    @override
    def state(self, place: int) -> JsonObject:
        finished = [own for own in range(len(self.shown)) if self.coding(own).is_finished]
        if place not in finished:
            return super().state(place)
        scores = {"This excerpt": self._agreement([place]), "So far": self._agreement(finished)}
        return super().state(place) | {"agreement": scores}

    def _agreement(self, places: Sequence[int]) -> dict[str, float | None]:
        names = np.array([*self.plan.classes, UNDEFINED])  # As OPEN indexes it.
        excerpts = [self.shown[place].samples.excerpt(self.shown[place].rows) for place in places]
        table = to_frame(excerpts).assign(
            trial_id=np.repeat(list(map(str, places)), list(map(len, excerpts))),
            event_label=names[np.concatenate([self.answers[place].codes for place in places])],
            predicted_event=names[np.concatenate([self.coding(place).codes for place in places])],
        )
        scored = table[table["event_label"] != UNDEFINED]
        samples = evaluate_sample_labels(scored["event_label"], scored["predicted_event"])
        events = evaluate_sample_event_predictions(table).summary
        return {"kappa": samples["cohen_kappa"], "eventF1": events["f1"]}


def practice_desk(
    data: Path, name: str, rate_hz: float | None, folder: Path, output: Path
) -> PracticeDesk:
    """Set practice up. The same corpus and rate always give the same excerpts.

    Args:
        data: A fetched corpus's folder.
        name: Who is practising.
        rate_hz: The rate to derive. By default that of the lab's plan, or else the corpus's own.
        folder: The lab's project. If it has a plan, its classes keep their keys and definitions.
        output: The folder for the labels, which are no part of any analysis.

    Returns:
        The desk.
    """
    wishes = parse_fields(
        {"minutes": MINUTES, "excerpt_s": EXCERPT_S, "annotators": [name]}, Wishes
    )
    folder = folder_to_read(folder)
    lab_plan = read_plan(folder) if (folder / PLAN).exists() else None
    if rate_hz is None and lab_plan:
        rate_hz = round(lab_plan.rate_hz)
    settings = Settings.build({"target_sampling_rate_hz": rate_hz, "min_label_purity": 0})
    corpus = load_dataset(data, settings)
    expert = reference_annotator(corpus)
    recorded = list(corpus.trials_of(expert).values())
    fast_enough = [trial for trial in recorded if trial.rate_hz >= 0.96 * (rate_hz or 0)]
    derivation = Derivation(settings, (), keeps_near_rates=True)
    trials = list(map(derivation.apply, fast_enough or recorded))  # It refuses a higher rate.
    definitions = lab_plan.classes if lab_plan else {}
    names = [name for name in dict.fromkeys([*definitions, *corpus.classes]) if name != UNDEFINED]
    classes = defined_classes([*names[:MOST_CLASSES], UNDEFINED], definitions)
    plan = extended(empty_plan(trials, classes, wishes), trials, wishes)
    plan = structs.replace(plan, plan_fingerprint_sha256=PRACTICE)
    shown, by_key, answers = cut_out(plan.excerpts, trials), {t.key: t for t in trials}, []
    for own in shown:
        trial = by_key[own.samples.key]
        labels = trial.labels[np.searchsorted(trial.timestamp_ms, own.timestamp_ms)]
        codes = encode(labels, list(plan.classes))
        answers.append(Coding(np.where(codes == OPEN, len(plan.classes) - 1, codes), True))
    path = output / f"{name}-{corpus.source.family}-{plan.rate_hz:g}hz.csv"
    lane = f"{card_of(corpus.source).name}: {expert}"
    store = Store(LabelsFile(path, plan, name), shown, PRACTICE)
    return PracticeDesk(name, store, shown, lane, answers)
