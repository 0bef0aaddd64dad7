"""How long the page takes to open an excerpt and to draw an edit, in Chromium.

Usage: python benchmarks/annotating.py

The table has 17 synthetic trials of 10 minutes at 1000 Hz, which is 10.2 million rows. Each time
runs from the key to the first frame with the result, so an edit's includes saving it to its file,
the journal and DVC's cache.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import OURS, print_header, print_row
from playwright.sync_api import sync_playwright

import gazeforge

TRIALS, ROWS = 17, 600_000
TIMED = """async ([key, code]) => {
  const { editor } = await import("./main.js");
  const state = () => `${editor.excerpt.place} ${editor.excerpt.revision}`;
  if (code) editor.moveTo(editor.cursor + 40);
  const [before, start] = [state(), performance.now()];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
  while (state() === before) await new Promise((done) => setTimeout(done));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def write_table(path):
    random = np.random.default_rng(0)
    gaze = np.repeat(random.uniform(100, 900, (TRIALS * ROWS // 250, 2)), 250, axis=0)
    gaze += random.normal(0, 2, gaze.shape)
    people = pd.Categorical.from_codes(
        np.repeat(range(TRIALS), ROWS), list(map(str, range(TRIALS)))
    )
    table = {"participant_id": people, "trial_id": people, "x_px": gaze[:, 0], "y_px": gaze[:, 1]}
    table["timestamp_ms"] = np.tile(np.arange(ROWS, dtype=float), TRIALS)
    pd.DataFrame(table).assign(data_origin="synthetic").to_parquet(path)


def summary(times_ms):
    return f"{statistics.median(times_ms):.0f} ms, at most {max(times_ms):.0f}"


with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
    os.environ["XDG_DATA_HOME"] = name
    write_table(table := Path(name, "table.parquet"))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    print_header("Excerpts", "Server starts", "An excerpt opens", "An edit is drawn")
    for excerpt_s, minutes in (10, 10), (600, 100):
        folder = gazeforge.init_project(Path(name, str(excerpt_s)))
        options = {"minutes": minutes, "excerpt_s": excerpt_s, "annotators": "a", "folder": folder}
        gazeforge.plan_annotation(table, **options)
        command = [OURS / "gazeforge", "annotate", "serve", "--folder", folder, "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            link = server.stdout.readline().decode()
            starting_s = time.perf_counter() - start
            page = browser.new_page(viewport={"width": 1366, "height": 700})
            page.goto(link)
            page.get_by_text("after sample").wait_for()
            opening = [page.evaluate(TIMED, ["n", ""]) for _ in range(9)]
            editing = [page.evaluate(TIMED, [key, f"Digit{key}"]) for key in "12" * 100]
            server.kill()
        print_row(f"{excerpt_s} s", f"{starting_s:.1f} s", summary(opening), summary(editing))
