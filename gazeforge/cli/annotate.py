"""Commands for coding recordings by hand."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import gazeforge
from gazeforge.cli.flags import Command
from gazeforge.cli.options import Json
from gazeforge.cli.running import print_json
from gazeforge.errors import counted

if TYPE_CHECKING:
    from gazeforge.annotation.desk import Desk

HERE = Path()
MOST_LISTED = 15
Folder = Annotated[
    Path, Option(help="The project, or another folder with the plan and the labels.")
]
MovedTable = Annotated[Path | None, Option(help="The sample table, if it has moved since.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port; by default the last one, or any.")]
Browser = Annotated[bool, Option(help="Open the page in the browser.")]


def plan(
    minutes: Annotated[float, Option(help="How much gaze each annotator codes.")],
    table: Annotated[Path | None, Argument(help="The samples; by default the project's.")] = None,
    annotators: Annotated[str, Option(help="Their names, as in ann,ben.")] = "",
    classes: Annotated[str, Option(help="By default fixation,saccade,blink.")] = "",
    definitions: Annotated[Path | None, Option(help="YAML with the text for each class.")] = None,
    excerpt_s: Annotated[float | None, Option(help="Seconds in an excerpt; by default 10.")] = None,
    shared: Annotated[
        float | None, Option(help="The share that everyone codes; by default 0.3.")
    ] = None,
    seed: Annotated[int | None, Option(help="Seed of all random choices.")] = None,
    start_from: Annotated[
        str | None, Option(metavar="DETECTOR", help="Correct this detector's labels.")
    ] = None,
    train_on: Annotated[Path | None, Option(help="What that learns from, if it learns.")] = None,
    extend: Annotated[bool, Option("--extend", help="Add these minutes to the plan.")] = False,
    folder: Folder = HERE,
    json: Json = False,
) -> None:
    """Choose excerpts, and share them out."""
    from gazeforge.rendering import terminal

    planned = gazeforge.plan_annotation(
        table,
        minutes=minutes,
        annotators=annotators or (),
        folder=folder,
        classes=classes or (),
        definitions=definitions,
        excerpt_s=excerpt_s,
        shared=shared,
        seed=seed,
        start_from=start_from,
        train_on=train_on,
        extend=extend,
    )
    if json:
        outlook = planned.outlook.to_dict("records")
        print_json({"plan": planned.plan, "outlook": outlook, "notes": planned.notes})
        return
    terminal.show_frame(planned.outlook, "What the budget allows", " ".join(planned.notes))
    for name, definition in planned.plan["classes"].items():
        terminal.say(f"{name}: {definition}")
    terminal.say("Next, commit the plan. Each annotator runs `gazeforge annotate serve --as NAME`.")


def _open(desk: "Desk", port: int, browser: bool) -> None:
    import webbrowser

    from gazeforge.annotation.server import serve

    def announce(link: str) -> None:
        print(link, flush=True)
        path = desk.store.file.path
        if desk.restored:
            lost = counted(desk.restored, "excerpt")
            print(f"{path} lacked the latest edits of {lost}. They are back.", file=sys.stderr)
        print(f"Each edit is saved to {path}. Stop with Ctrl-C.", file=sys.stderr)
        if browser:
            webbrowser.open(link)

    serve(desk, port, announce)


def serve(
    name: Annotated[str | None, Option("--as", help="Who is coding.")] = None,
    folder: Folder = HERE,
    table: MovedTable = None,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Code your excerpts in the browser."""
    from gazeforge.annotation.desk import coding_desk

    _open(coding_desk(folder, name, table), port, browser)


def review(
    name: Annotated[
        str | None, Option("--as", help="Who settles them in the browser. Without it, only list.")
    ] = None,
    folder: Folder = HERE,
    table: MovedTable = None,
    port: Port = 0,
    browser: Browser = True,
    json: Json = False,
) -> None:
    """List disagreements, and settle them."""
    from gazeforge.annotation.review import review_desk
    from gazeforge.readers.coded_excerpts import FINISHED
    from gazeforge.rendering import terminal

    desk = review_desk(folder, name or "", table)
    found = desk.table()
    if json:
        print_json(found.to_dict("records"))
    else:
        note = "" if name else "To see and settle them, add --as with the name of whoever does."
        unfinished = sum(status != FINISHED for status in desk.statuses())
        if unfinished:
            note = f"The consensus lacks {counted(unfinished, 'excerpt')} until finished. {note}"
        title = f"Disagreements: {len(found):,}, of which {found['settled'].sum():,} are settled"
        terminal.show_frame(found[:MOST_LISTED], title, note)
    if name:
        _open(desk, port, browser)


def restore(
    name: Annotated[
        str | None, Option("--as", help="Whose labels, from any copy of the project here.")
    ] = None,
    folder: Folder = HERE,
) -> None:
    """Bring lost labels back from the journal."""
    from gazeforge.annotation import restoring
    from gazeforge.files.text import printable

    for sentence in restoring.restore(folder, name):
        print(printable(sentence))


def practice(
    data: Annotated[Path, Argument(help="A fetched public corpus's folder.")],
    name: Annotated[str, Option("--as", help="Who is practising.")],
    target_rate: Annotated[
        float | None, Option(help="Rate to derive, in Hz; by default that of your plan.")
    ] = None,
    folder: Folder = HERE,
    output: Annotated[Path, Option(help="The folder for the practice labels.")] = Path("practice"),
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Code a public corpus, then see the expert's labels."""
    from gazeforge.annotation.practice import practice_desk

    _open(practice_desk(data, name, target_rate, folder, output), port, browser)


COMMANDS: dict[str, Command] = {
    "annotate plan": plan,
    "annotate serve": serve,
    "annotate review": review,
    "annotate restore": restore,
    "annotate practice": practice,
}
