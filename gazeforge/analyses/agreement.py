"""Agreement between annotators.

At a derived rate each annotator is resampled on their own. Samples are compared with all labels,
and again without those that either annotator excluded. Events are found in each stream with its
own excluded labels as separators, and are scored with each annotator as the reference in turn.
Each pair is compared on the whole trials that both coded; a partly coded trial is refused.
"""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from gazeforge.analyses.predictions import ANNOTATION, Layout, prefixed_columns
from gazeforge.analyses.reporting import make_report
from gazeforge.corpora.corpus import Corpus, Stream, misalignment
from gazeforge.errors import InputError, listing
from gazeforge.evidence.documents import Document
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import Report
from gazeforge.metrics import scores
from gazeforge.metrics.matching import match
from gazeforge.metrics.tally import Tally, tally_events, tally_samples, total
from gazeforge.metrics.uncertainty import interval
from gazeforge.samples.arrays import Array, ratio
from gazeforge.samples.frames import labels_on, timeline_columns
from gazeforge.samples.labels import AMBIGUOUS, encode, vocabulary
from gazeforge.samples.resampling import resample_trial
from gazeforge.samples.trial import describe

_ALIGN = "Annotators must label the same samples, one to one."


def agreement_report(corpus: Corpus, protocol: Protocol, pair: Sequence[str] = ()) -> Report:
    """Compare all pairs of annotators, or one pair that must have coded the same trials."""
    annotators = list(pair or corpus.streams)
    streams = {name: corpus.stream(name) for name in annotators}
    if len(streams) < 2:
        raise InputError(f"Agreement needs two different annotators; found {listing(streams)}.")
    if pair and (partial := sorted(streams[pair[0]].keys() ^ streams[pair[1]].keys())):
        raise InputError(
            f"Only one of {pair[0]!r} and {pair[1]!r} labelled {describe(partial[0])} "
            f"({len(partial)} such trials), so one stream is partial. {_ALIGN} Name no annotators "
            "to compare every pair on the trials that both coded."
        )
    table = _annotation_table(streams, protocol)
    return make_report(
        "agreement",
        corpus,
        protocol,
        derived=protocol.target_sampling_rate_hz is not None,
        design={"annotators": annotators},
        limits=[],
        metrics=score_annotations(table, protocol, corpus.excluded_labels),
        table=table,
    )


def _annotation_table(streams: dict[str, Stream], protocol: Protocol) -> pd.DataFrame:
    first_coder: dict[tuple[str, str], str] = {}
    for name, stream in streams.items():
        for key, trial in stream.items():
            other = first_coder.setdefault(key, name)
            if other != name and (cause := misalignment(streams[other][key], trial)):
                raise InputError(
                    f"{other!r} and {name!r} differ on {describe(key)}: {cause}. {_ALIGN}"
                )
    if rate_hz := protocol.target_sampling_rate_hz:
        streams = {
            name: {k: resample_trial(t, rate_hz, protocol.min_label_purity) for k, t in s.items()}
            for name, s in streams.items()
        }
    trials = [streams[name][key] for key, name in sorted(first_coder.items())]
    labels = {ANNOTATION + name: labels_on(trials, stream) for name, stream in streams.items()}
    return pd.DataFrame({**timeline_columns(trials), **labels}, copy=False)


def score_annotations(
    table: pd.DataFrame, protocol: Protocol, excluded: Collection[str]
) -> Document:
    panel = _Panel(table, protocol, excluded)
    pairs = [panel.compare(*names) for names in combinations(panel.codes, 2)]
    uncertainty = panel.bootstrap.describe()
    return {**(pairs[0] if len(pairs) == 1 else {"pairs": pairs}), "uncertainty": uncertainty}


class _Panel:
    """All annotators' codes and events, found once for all their pairs."""

    def __init__(self, table: pd.DataFrame, protocol: Protocol, excluded: Collection[str]) -> None:
        streams = {name: c.array for name, c in prefixed_columns(table, ANNOTATION).items()}
        self.layout, self.min_iou = Layout.of(table, protocol), protocol.event_min_iou
        self.bootstrap = self.layout.bootstrap(protocol)
        self.names = np.array(vocabulary(streams.values()))
        self.retained = ~np.isin(self.names, list(excluded))
        self.shape = (len(self.layout.trials), len(self.names))
        self.codes = {name: encode(labels, self.names.tolist()) for name, labels in streams.items()}
        self.events = {
            name: self.layout.timeline.events(np.where(self.retained[codes], codes, -1))
            for name, codes in self.codes.items()
        }

    def compare(self, left: str, right: str) -> Document:
        both = (self.codes[left] >= 0) & (self.codes[right] >= 0)
        codes = self.codes[left][both], self.codes[right][both]
        confusion = tally_samples(self.layout.timeline.trial[both], *codes, self.shape)["confusion"]
        shared = confusion.sum(axis=(1, 2)) > 0
        counts = {"left": confusion.sum(axis=(0, 2)), "right": confusion.sum(axis=(0, 1))}
        self._require_one_vocabulary((left, right), list(counts.values()))
        is_ambiguous = self.names == AMBIGUOUS
        return {
            "left_annotator": left,
            "right_annotator": right,
            "coverage": {"shared_trials": shared.sum(), "corpus_trials": len(shared)},
            "ambiguous_fraction": {
                side: ratio(n[is_ambiguous].sum(), n.sum()) for side, n in counts.items()
            },
            "all_labels": self._samples(confusion),
            "retained": self._samples(confusion * np.outer(self.retained, self.retained)),
            "events": self._events(left, right, confusion, shared),
        }

    def _require_one_vocabulary(self, pair: tuple[str, str], counts: Sequence[Array]) -> None:
        own = [self.retained & (a > 0) & (b == 0) for a, b in (counts, counts[::-1])]
        if all(n[alone].sum() > n.sum() / 2 for n, alone in zip(counts, own, strict=True)):
            raise InputError(
                f"{pair[0]!r} mostly writes {listing(self.names[own[0]])} and {pair[1]!r} "
                f"{listing(self.names[own[1]])}, so they could never agree. Give both the same "
                "names with the specification's label_map."
            )

    def _samples(self, by_trial: Array) -> Document:
        """Rows of the confusion matrix are the left annotator's labels."""
        confusion = by_trial.sum(axis=0)
        used = confusion.any(axis=0) | confusion.any(axis=1)
        found = scores.sample_scores(confusion)
        drawn = self.bootstrap.resample({"confusion": by_trial})
        resampled = scores.sample_scores(drawn["confusion"]) if drawn else {}
        return {
            "n": found["n"],
            "exact_agreement": found["accuracy"],
            "exact_agreement_ci": interval(resampled.get("accuracy")),
            "cohen_kappa": found["cohen_kappa"],
            "cohen_kappa_ci": interval(resampled.get("cohen_kappa")),
            "labels": self.names[used],
            "confusion_matrix": confusion[used][:, used].astype(int),
        }

    def _events(self, left: str, right: str, confusion: Array, shared: Array) -> Document:
        a, b = (self.events[name].of_trials(shared) for name in (left, right))
        matches = match(b, a, self.min_iou)
        forward = tally_events(b, a, matches, self.shape)
        backward = tally_events(a, b, matches.swapped(), self.shape)
        drawn = self.bootstrap.resample({**forward, "confusion": confusion})
        by_class = pd.DataFrame(scores.event_class_scores(total(forward)))
        by_class.insert(0, "event_label", self.names)
        occurs = by_class["reference_events"] + by_class["predicted_events"] > 0
        return {
            "left_as_reference": _event_scores(forward),
            "right_as_reference": _event_scores(backward),
            "f1_ci": interval(scores.event_scores(drawn)["f1"] if drawn else None),
            "per_class": by_class[occurs].to_dict("records"),
        }


def _event_scores(by_trial: Tally) -> Document:
    return dict(scores.event_scores(total(by_trial)))
