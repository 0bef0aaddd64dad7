"""The names of event classes."""

from unicodedata import normalize

from gazeforge.files.text import as_text

FIXATION, SACCADE, PSO, PURSUIT = "fixation", "saccade", "pso", "pursuit"
AMBIGUOUS, UNDEFINED = "ambiguous", "undefined"
UNCODED = "uncoded"  # No label: it marks the samples that an annotator did not look at.
TOO_NOISY = "too_noisy"  # What `detect` calls a trial that it will not label.
# Labels that annotators settled together, and labels made for practice. Neither is an annotator.
BLINK, LOST = "blink", "lost"
CONSENSUS, PRACTICE = "consensus", "practice"
SOLE_ANNOTATOR = "annotator"  # Of a table that names none.
MOVEMENTS = (FIXATION, SACCADE, PSO, PURSUIT)  # What only a tracked eye can be seen to do.
EXCLUDED = (AMBIGUOUS, "unlabelled", UNDEFINED)  # Not scored, unless a corpus says otherwise.


def clean_label(value: object) -> str:
    """Spell a label in one way.

    Args:
        value: A label or an event code, as someone typed it.

    Returns:
        The label, trimmed and in lower case. The codes `1`, `1.` and `1.0` are all "1".
    """
    words = normalize("NFKC", as_text(value)).lower().split()
    text = "".join(filter(str.isprintable, " ".join(words))).removesuffix(".")
    whole = text.removesuffix(".0")
    return whole if whole.isdigit() else text
