"""The tables of detectors across corpora, and of transfer between corpora."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from gazeforge.rendering.table import Number, Table
from gazeforge.rendering.tables import caveat_note, caveats_of, number
from gazeforge.rendering.words import (
    BRACKETS,
    FEWEST_FOR_INTERVALS,
    caution,
    interval_note,
    joined,
    uncertainty_of,
)
from gazeforge.schema import registry
from gazeforge.schema.labels import SOLE_ANNOTATOR
from gazeforge.schema.methods import CorpusMethod
from gazeforge.schema.metrics import ConditionMetrics, Ranking
from gazeforge.schema.reports import ALL_OTHERS, OWN_LABELS, SECOND_ANNOTATOR, Report

HUMANS = "Another annotator"
SCORE = "Mean event F1 of fixations and saccades"
_UNMASKED = "Events are scored against the human's at the recorded rate, with nothing masked."


@dataclass(frozen=True)
class Column:
    """One corpus at one rate.

    Attributes:
        report: The leaderboard's comparison on it.
        added: A comparison of further detectors, on the same folds and classes.
        refused: Why those could not run on it, if they could not.
    """

    report: Report
    added: Report | None = None
    refused: str = ""

    @property
    def corpus(self) -> str:
        """The corpus's name."""
        return self.report.benchmark.name

    @property
    def rate(self) -> str:
        """Such as "500 Hz", or "60 Hz, derived"."""
        derived_hz = self.report.settings.preparation.target_sampling_rate_hz
        corpus = registry.require(CorpusMethod, self.report.protocol.source.family, "corpus")
        return f"{derived_hz:g} Hz, derived" if derived_hz else f"{corpus.rate_hz:g} Hz"

    def scores(self, *, masked: bool = False) -> dict[str, Number]:
        """Read the column.

        Args:
            masked: Whether ambiguous windows are left out, as in a report's own `ranking`.

        Returns:
            Each detector's score, and that of the other annotators if there are any.
        """
        scores: dict[str, Number] = {}
        for report in filter(None, (self.report, self.added)):
            [metrics] = report.conditions
            scores |= _by_model(metrics.ranking if masked else metrics.deciding_ranking)
        if SECOND_ANNOTATOR in scores:
            scores[HUMANS] = scores.pop(SECOND_ANNOTATOR)
        others = self.report.conditions[0].other_annotators
        if others and not masked:
            scores[HUMANS] = Number(median(row.value("mean_event_f1") or 0 for row in others))
        return scores

    def leaders(self) -> list[str]:
        """The first detector, and those that are tied with it."""
        ranking = self.report.conditions[0].standing
        scores = {name: own.value or 0 for name, own in self.scores().items() if name != HUMANS}
        best = max(scores, key=scores.__getitem__)
        if best != ranking.rows[0].model:  # It was added, and has no paired differences.
            return [best]
        return [best, *(margin.model for margin in ranking.margins if not margin.is_clear)]


def _by_model(ranking: Ranking | None) -> dict[str, Number]:
    return {row.model: number(row, ranking.score) for row in ranking.rows} if ranking else {}


@dataclass(frozen=True)
class Board:
    """The leaderboard: its columns, and the report on transfer."""

    columns: Sequence[Column]
    transfer: Report

    @property
    def detectors(self) -> list[str]:
        """Best first, by the mean of their scores' distances from each column's best."""
        behind: dict[str, list[float]] = {}
        for column in self.columns:
            scores = {k: v.value or 0 for k, v in column.scores().items() if k != HUMANS}
            for name, value in scores.items():
                behind.setdefault(name, []).append(max(scores.values()) - value)
        return sorted(behind, key=lambda name: sum(behind[name]) / len(behind[name]))

    @property
    def caveats(self) -> dict[str, tuple[str, str]]:
        """For each corpus that has one, a footnote's mark and its text."""
        texts = {column.corpus: _caveat(column.report) for column in self.columns}
        noted = [(corpus, text) for corpus, text in texts.items() if text]
        return {name: ("*" * n, text) for n, (name, text) in enumerate(noted, start=1)}

    def marked(self, corpus: str) -> str:
        """Name a corpus.

        Args:
            corpus: Its name.

        Returns:
            The name with its footnote's mark.
        """
        return corpus + self.caveats.get(corpus, ("",))[0]

    def footnotes(self) -> Iterator[str]:
        """What a reader must know of each corpus, and why any score is missing."""
        for corpus, (mark, text) in self.caveats.items():
            yield f"{mark} {corpus}: {text}."
        for column in self.columns:
            place = f"{column.corpus} at {column.rate}"
            for name, reason in (column.report.protocol.left_out or {}).items():
                yield f"{name} is left out on {place}: {reason}."
            if column.refused:
                yield f"What was added could not run on {place}: {column.refused}"

    def tables(self) -> list[Table]:
        """The scores as recorded and at the derived rate, the masked ones, and the transfer."""
        derived = [column for column in self.columns if column.report.protocol.resampling]
        recorded = [column for column in self.columns if column not in derived]
        held_out = "Participants are held out, and rule-based detectors are tuned inside the folds."
        masked = "Ambiguous windows are left out here, which hides errors in timing."
        return [
            self._table("as-recorded", "as recorded", recorded, held_out),
            self._table("derived", "at a derived rate", derived, _UNMASKED),
            self._table("masked", "at a derived rate, masked", derived, masked),
            transfer_table(self.transfer),
        ]

    def _table(self, name: str, title: str, columns: Sequence[Column], note: str) -> Table:
        scores = [column.scores(masked=name == "masked") for column in columns]
        rows = [
            [detector, *(own.get(detector, Number(None)) for own in scores)]
            for detector in (*self.detectors, HUMANS)
        ]
        header = ["Detector", *(f"{self.marked(c.corpus)} ({c.rate})" for c in columns)]
        part = Board(columns, self.transfer)
        note = " ".join([note, *part.footnotes(), part.brackets()])
        return Table(name, f"{SCORE}, {title}", header, rows, note)

    def verdict(self) -> str:
        """Say in a few sentences which detector is best."""
        best, leads, tied, beaten, to_humans = self.detectors[0], [], [], [], []
        for column in self.columns:
            leaders, scores = column.leaders(), column.scores()
            if leaders == [best]:
                leads.append(column.report.conditions[0].standing.margins[0].difference or 0)
            elif best in leaders:
                tied.append(column)
            elif best in scores:
                beaten.append(column)
            if HUMANS in scores and best in scores:
                to_humans.append((scores[best].value or 0) - (scores[HUMANS].value or 0))
        told = f"{best} is clearly first in {len(leads)} of {len(self.columns)} comparisons"
        told += f", by {min(leads):.3f} to {max(leads):.3f}" if leads else ""
        told += f", tied for first in {len(tied)}" if tied else ""
        told += f", and clearly beaten in {len(beaten)}" if beaten else ""
        told += f". The score is the m{SCORE[1:]}."
        if to_humans:
            low, high = (Number(end(to_humans), None, "+.2f") for end in (min, max))
            told += f" Its score minus another annotator's runs from {low} to {high}."
        paired = []
        for column in self.columns:
            own = column.report.conditions[0].paired(best, SECOND_ANNOTATOR, "event_f1")
            if own and own.sign < 0:
                distance = Number(own.difference, own.difference_ci, "+.3f")
                paired.append(f"{column.corpus} at {column.rate} ({distance})")
        if paired:
            told += f" Over all classes, its event F1 is clearly below theirs on {joined(paired)}."
        return told

    def winners(self) -> Table:
        """Each comparison's first detector, with its paired margin."""
        rows = []
        for column in self.columns:
            ranking = column.report.conditions[0].standing
            first, closest = ranking.rows[0], ranking.margins[0]
            leaders = column.leaders()
            rows.append(
                [
                    f"{self.marked(column.corpus)} ({column.rate})",
                    number(first, ranking.score),
                    f"Tie: {', '.join(leaders)}" if len(leaders) > 1 else first.model,
                    Number(closest.difference, closest.difference_ci, "+.3f"),
                    column.scores().get(HUMANS, Number(None)),
                ]
            )
        header = ["Corpus", "Best score", "Detector", "Paired lead over the next", HUMANS]
        note = " ".join([*self.footnotes(), self.brackets()])
        return Table("winners", f"{SCORE}: the best detector", header, rows, note)

    def brackets(self) -> str:
        """Explain the intervals, and say which rest on few people."""
        few = [c.corpus for c in self.columns if caution(c.report.conditions[0].uncertainty)]
        if not few:
            return BRACKETS
        return (
            f"{BRACKETS} On {joined(list(dict.fromkeys(few)))}, with under {FEWEST_FOR_INTERVALS} "
            "participants, they may be too narrow."
        )

    @property
    def origin(self) -> dict[str, str]:
        """What an exported table states besides its headers."""
        own = {c.corpus: c.report.conditions[0].condition.annotator for c in self.columns}
        named = [f"{who!r} for {corpus}" for corpus, who in own.items() if who != SOLE_ANNOTATOR]
        return {"Reference labels": joined(named)}


def _caveat(report: Report) -> str:
    ranking = report.conditions[0].ranking
    scored = [f"{ranking.classes[0]}s only"] if ranking and len(ranking.classes) == 1 else []
    return "; ".join([*scored, *caveats_of(report.protocol.source).values()])


def board_of(reports: Iterable[Report]) -> Board:
    """Arrange a sealed leaderboard.

    Args:
        reports: Its members, in the manifest's order.

    Returns:
        The board.
    """
    *comparisons, transfer = reports
    return Board(list(map(Column, comparisons)), transfer)


def transfer_scores(report: Report) -> tuple[list[str], dict[str, dict[str, Number]]]:
    """Read a report on transfer.

    Args:
        report: The report.

    Returns:
        The sets of training data, and for each dataset the score with each that can label it.
    """
    names = [record.name for record in report.protocol.detectors]
    names.sort(key=lambda name: (name != OWN_LABELS, name != ALL_OTHERS))
    return names, {_scored_on(own): _by_model(own.deciding_ranking) for own in report.conditions}


def _scored_on(metrics: ConditionMetrics) -> str:
    rate_hz = metrics.condition.target_sampling_rate_hz
    rate = f"{rate_hz:g} Hz, derived" if rate_hz else "as recorded"
    return f"{metrics.condition.dataset} ({rate})"


def transfer_table(report: Report) -> Table:
    """Tabulate transfer.

    Args:
        report: A report on it.

    Returns:
        A row for each dataset, and a column for each set of training data.
    """
    names, scores = transfer_scores(report)
    rows = [[on, *(own.get(name, Number(None)) for name in names)] for on, own in scores.items()]
    classes = " and ".join(report.settings.value("classes") or ["all classes"])
    title = (
        f"{report.settings.detectors.models[0]} by its training data: mean event F1 of {classes}"
    )
    note = (
        f"{OWN_LABELS} are with participants held out; the other columns are what `detect` gives "
        "if it keeps every class. "
        f"{_UNMASKED} Data in pixels and in degrees cannot learn from each other. "
        f"{caveat_note(report.protocol.source)}"
    )
    table = Table("transfer", title, ["Scored on", *names], rows, note.strip())
    return table.with_brackets(interval_note(uncertainty_of(report)))
