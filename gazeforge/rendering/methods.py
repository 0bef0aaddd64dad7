"""A methods paragraph for a paper, in which every statement comes from a report's protocol."""

from collections.abc import Iterator

from gazeforge.evidence.documents import Document
from gazeforge.evidence.headline import cells_of

_COHEN = (
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
    "Psychological Measurement, 20(1), 37-46."
)
_BREIMAN = "Breiman, L. (2001). Random forests. Machine Learning, 45(1), 5-32."


def methods(report: Document, fingerprint: str) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites by number."""
    protocol, software = report["protocol"], report["software"]
    references: list[str] = []

    def cite(work: str | None) -> str:
        references.extend(filter(None, [work]))
        return f" [{len(references)}]" if work else ""

    card = report["benchmark"]
    data = (
        "synthetic data, which support no empirical claim"
        if card["dataset_status"] == "synthetic"
        else card["license"]
    )
    source = f"{card['name']}, version {card['version']} ({data})"
    sentences = [f"We analysed {source}{cite(card.get('citation'))}."]
    sentences += _preparation(protocol)
    if cells := cells_of(report):
        forest = cite(
            _BREIMAN if any(d["name"] == "RandomForest" for d in protocol["detectors"]) else None
        )
        described = "; ".join(_detector(d, protocol, forest) for d in protocol["detectors"])
        if protocol["held_out"] == "dataset":
            split = "holding out each dataset in turn"
        else:
            split = (
                f"against the labels of {protocol['annotator']}, with the "
                f"{cells[0]['preparation']['participants']} participants held out in "
                f"{protocol['n_splits']} folds"
            )
        sentences.append(f"We compared these detectors {split}: {described}.")
        sentences.append(
            "Learned models were fitted afresh in each fold, and scores pool all held-out samples."
        )
    sentences.append(
        f"Samples were scored by Cohen's kappa{cite(_COHEN)}, and events by F1 after one-to-one "
        f"matching within each trial, with equal labels and a temporal IoU of at least "
        f"{protocol['event_min_iou']:g}."
    )
    uncertainty = (cells[0] if cells else report["metrics"])["uncertainty"]
    sentences.append(
        uncertainty["unavailable"]
        or f"Intervals are 95% percentile intervals from {uncertainty['resamples']:,} resamples of "
        f"the participants (seed {uncertainty['seed']})."
    )
    sentences.append(
        f"The analysis used GazeForge {software['gazeforge']} with scikit-learn "
        f"{software['scikit-learn']}, and is frozen under the SHA-256 fingerprint {fingerprint}."
    )
    return " ".join(sentences), references


def _preparation(protocol: Document) -> Iterator[str]:
    if protocol["native_rate_verified"]:
        intake = protocol["intake"]
        yield (
            f"Timestamps showed {intake['observed_sampling_rate_hz']:.1f} Hz against a declared "
            f"{intake['expected_sampling_rate_hz']:g} Hz, and nothing was resampled."
        )
    if disputed := protocol["intake"].get("clock_disagreements"):
        believed = "declared rate" if protocol["trust_declared_rate"] else "clock"
        yield (
            f"In {len(disputed)} recordings the clock and the declared rate disagree, and we used "
            f"the {believed}."
        )
    if protocol["resampling"]:
        rates = protocol.get("target_rates_hz") or [protocol["target_sampling_rate_hz"]]
        purities = protocol.get("purities") or [protocol["min_label_purity"]]
        yield (
            f"Gaze was interpolated linearly to {', '.join(f'{r:g}' for r in rates)} Hz, and each "
            "new sample took the majority label of its window if that filled at least "
            f"{', '.join(f'{p:.0%}' for p in purities)} of it, and was otherwise ambiguous."
        )
    if levels := protocol.get("noise_levels_deg"):
        noise = ", ".join(f"{level:g}°" for level in levels)
        yield f"Further runs added simulated white noise of {noise} sample-to-sample RMS."
    if excluded := protocol["excluded_labels"]:
        yield f"Samples labelled {', '.join(excluded)} were not scored, and separated events."


def _detector(detector: Document, protocol: Document, forest_citation: str) -> str:
    name = detector["name"]
    if detector["role"] != "built-in":
        return f"{name} ({detector['role']})"
    if name == "I-VT":
        degrees, smoothing = protocol.get("ivt_threshold_deg_s"), protocol.get("ivt_smoothing_ms")
        pixels = protocol.get("ivt_threshold_px_s")
        threshold = (
            f"{degrees:g}°/s" if degrees else f"{pixels:g} px/s" if pixels else "a threshold"
        )
        return f"I-VT at {threshold}" + (
            f" after smoothing over {smoothing:g} ms" if smoothing else ""
        )
    layers, epochs = " and ".join(map(str, protocol["hidden_layers"])), protocol["mlp_epochs"]
    return {
        "RandomForest": f"a random forest{forest_citation} of {protocol['n_estimators']} trees",
        "ContextMLP": f"a perceptron with {layers} hidden units, trained for {epochs} epochs",
        "SequenceEnsemble": "averaged gradient boosting and perceptrons with Viterbi decoding",
    }[name]
