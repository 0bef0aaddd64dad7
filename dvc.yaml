# `python -m gazeforge` runs this checkout's code, which is the code that the stages depend on.
stages:
  fetch:
    cmd: python -m gazeforge lund2013-fetch external/lund2013
    deps:
      - gazeforge/evidence/lund2013_inventory.csv
      - gazeforge/evidence/lund_pin.py
    outs:
      - external/lund2013
  agreement-native:
    cmd: python -m gazeforge stage agreement-native external/lund2013 --output validation/lund2013-v1
    deps: &agreement_inputs
      - external/lund2013
      - gazeforge/evidence/roles.py
      - gazeforge/samples
      - gazeforge/metrics
      - gazeforge/corpora/corpus.py
      - gazeforge/analyses/reporting.py
      - gazeforge/analyses/predictions.py
      - gazeforge/corpora/lund2013/mat.py
      - gazeforge/corpora/lund2013/folder.py
      - gazeforge/analyses/agreement.py
    params:
      - trust_declared_rate
      - event_min_iou
      - max_gap_factor
      - bootstrap_resamples
      - seed
    outs:
      - validation/lund2013-v1/agreement-native.json:
          cache: false
      - validation/lund2013-v1/agreement-native.predictions.parquet
  agreement-derived:
    cmd: python -m gazeforge stage agreement-derived external/lund2013 --output validation/lund2013-v1
    deps: *agreement_inputs
    params:
      - trust_declared_rate
      - target_sampling_rate_hz
      - min_label_purity
      - event_min_iou
      - max_gap_factor
      - bootstrap_resamples
      - seed
    outs:
      - validation/lund2013-v1/agreement-derived.json:
          cache: false
      - validation/lund2013-v1/agreement-derived.predictions.parquet
  primary:
    cmd: python -m gazeforge stage primary external/lund2013 --output validation/lund2013-v1 --cache-dir .gazeforge-cache
    deps: &comparison_inputs
      - external/lund2013
      - gazeforge/evidence/roles.py
      - gazeforge/samples
      - gazeforge/metrics
      - gazeforge/corpora/corpus.py
      - gazeforge/analyses/reporting.py
      - gazeforge/analyses/predictions.py
      - gazeforge/corpora/lund2013/mat.py
      - gazeforge/corpora/lund2013/folder.py
      - gazeforge/detectors
      - gazeforge/analyses/comparison
    params: &comparison_params
      - annotator
      - second_annotator
      - trust_declared_rate
      - target_sampling_rate_hz
      - min_label_purity
      - event_min_iou
      - max_gap_factor
      - bootstrap_resamples
      - seed
      - n_splits
      - models
      - ivt_threshold_deg_s
      - ivt_smoothing_ms
      - context_radius_ms
      - n_estimators
      - forest_row_fraction
      - hidden_layers
      - mlp_epochs
      - max_training_rows
    outs:
      - validation/lund2013-v1/primary.json:
          cache: false
      - validation/lund2013-v1/primary.predictions.parquet
  annotator-sensitivity:
    cmd: python -m gazeforge stage annotator-sensitivity external/lund2013 --output validation/lund2013-v1 --cache-dir .gazeforge-cache
    deps: *comparison_inputs
    params: *comparison_params
    outs:
      - validation/lund2013-v1/annotator-sensitivity.json:
          cache: false
      - validation/lund2013-v1/annotator-sensitivity.predictions.parquet
  sensitivity:
    cmd: python -m gazeforge stage sensitivity external/lund2013 --output validation/lund2013-v1 --cache-dir .gazeforge-cache
    deps: *comparison_inputs
    params:
      - annotator
      - second_annotator
      - trust_declared_rate
      - target_rates_hz
      - purities
      - event_min_iou
      - max_gap_factor
      - bootstrap_resamples
      - seed
      - n_splits
      - models
      - ivt_threshold_deg_s
      - ivt_smoothing_ms
      - context_radius_ms
      - n_estimators
      - forest_row_fraction
      - hidden_layers
      - mlp_epochs
      - max_training_rows
    outs:
      - validation/lund2013-v1/sensitivity.json:
          cache: false
      - validation/lund2013-v1/sensitivity.predictions.parquet
  seal:
    cmd: python -m gazeforge stage seal validation/lund2013-v1
    deps:
      - validation/lund2013-v1/agreement-native.json
      - validation/lund2013-v1/agreement-derived.json
      - validation/lund2013-v1/primary.json
      - validation/lund2013-v1/annotator-sensitivity.json
      - validation/lund2013-v1/sensitivity.json
      - gazeforge/evidence/suite.py
      - gazeforge/evidence/headline.py
    outs:
      - validation/lund2013-v1/lund2013-suite-manifest.json:
          cache: false
      - validation/lund2013-v1/metrics.json:
          cache: false
      - validation/lund2013-v1/plots/scores.csv:
          cache: false
      - validation/lund2013-v1/plots/rates.csv:
          cache: false
  leaderboard:
    cmd: python -m gazeforge stage leaderboard external/lund2013 --output validation/lund2013-leaderboard --cache-dir .gazeforge-cache
    deps: *comparison_inputs
    params:
      - annotator
      - second_annotator
      - trust_declared_rate
      - target_sampling_rate_hz
      - min_label_purity
      - noise_levels_deg
      - event_min_iou
      - max_gap_factor
      - bootstrap_resamples
      - seed
      - n_splits
      - ivt_threshold_deg_s
      - ivt_smoothing_ms
      - context_radius_ms
      - n_estimators
      - forest_row_fraction
      - hidden_layers
      - mlp_epochs
      - max_training_rows
    outs:
      - validation/lund2013-leaderboard/leaderboard.json:
          cache: false
      - validation/lund2013-leaderboard/leaderboard.predictions.parquet
metrics:
  - validation/lund2013-v1/metrics.json
plots:
  - event_f1:
      template: bar_horizontal
      x: event_f1
      y:
        validation/lund2013-v1/plots/scores.csv: model
  - cohen_kappa:
      template: bar_horizontal
      x: cohen_kappa
      y:
        validation/lund2013-v1/plots/scores.csv: model
  - event_f1_by_rate:
      x: rate_hz
      y:
        validation/lund2013-v1/plots/rates.csv:
          - I-VT
          - RandomForest
          - ContextMLP
          - Second annotator
      y_label: event_f1
  - ambiguity_by_rate:
      x: rate_hz
      y:
        validation/lund2013-v1/plots/rates.csv: ambiguous_fraction
