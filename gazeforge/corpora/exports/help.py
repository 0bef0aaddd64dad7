"""What each import option means. The flags' help and a new `params.yaml` both say it."""

IMPORT_OPTIONS = {
    "format": "gazepoint, tobii, smi, or table for a plain table.",
    "screen_px": "Screen size in pixels, as in 1920x1080. Gazepoint exports need it.",
    "screen_cm": "Screen size in centimetres, as in 53x30.",
    "distance_cm": "Viewing distance in centimetres.",
    "columns": "The gaze files' headers and what they are, as in time=timestamp_ms,x=x_px.",
    "time_unit": "Unit of a plain table's timestamps: s, ms (the default) or us.",
    "missing_values": "Coordinates that mean lost gaze, as in 0,-32768.",
    "participant_pattern": "Regular expression that finds the participant in a file's name.",
    "label_columns": "The interval tables' headers, as in Trial=trial_id,On=start,Off=end.",
    "label_time_unit": "Unit of the interval tables' times: s, ms or us.",
    "label_ends": "Whether an interval's end is its last sample: inclusive or exclusive.",
    "uncovered_label": "Label for the samples of a coded trial that no interval covers.",
    "interval_label": "Label for all intervals, if the tables have no event_label column.",
}
