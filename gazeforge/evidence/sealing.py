"""Completing a suite with its manifest."""

from collections.abc import Mapping
from pathlib import Path

from gazeforge.errors import EvidenceError
from gazeforge.evidence.views import view_files, view_names
from gazeforge.files.documents import JsonObject, json_bytes, mismatches
from gazeforge.files.hashes import text_digest
from gazeforge.files.paths import inside
from gazeforge.files.writing import reserve
from gazeforge.schema.labels import CONSENSUS
from gazeforge.schema.methods import Value
from gazeforge.schema.records import to_json
from gazeforge.schema.reports import Report
from gazeforge.schema.sources import datasets_of
from gazeforge.schema.stored import FORMAT_VERSION, REBUILD, SUITE_FINGERPRINT, read_report, stamped
from gazeforge.schema.suites import (
    MANIFEST_ENDING,
    PRIMARY,
    Manifest,
    Member,
    SealedReport,
    manifest_name,
    members_for,
    transfer_member,
)


def seal_names(family: str) -> list[str]:
    """List the files that sealing writes.

    Args:
        family: The corpus's.

    Returns:
        The manifest, then the views.
    """
    return [manifest_name(family), *view_names(family)]


def find_manifest(folder: Path) -> Path | None:
    """Look for a suite's manifest.

    Args:
        folder: Any folder.

    Returns:
        The manifest's path, or None if there is none.
    """
    names = [path.name for path in folder.glob(f"[!.]*{MANIFEST_ENDING}")]
    if len(names) > 1:
        raise EvidenceError(f"{folder} holds two suites' manifests.", "Remove the outdated one.")
    return inside(folder, names[0]) if names else None


def seal(reports: Mapping[str, Report], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Make the files that complete a suite, and refuse members that do not belong together.

    Args:
        reports: Its members, by name.
        files: The bytes of each member's file, by the file's name.

    Returns:
        Each file's bytes, the manifest last.
    """
    leader = PRIMARY if PRIMARY.name in reports else transfer_member()
    source, card = reports[leader.name].protocol.source, reports[leader.name].benchmark
    members = members_for(source)
    settings: dict[str, Value] = {}
    for member in (leader, *members):
        stated = reports[member.name].protocol.others
        settings |= {k: v for k, v in stated.items() if k not in (*settings, *member.fixed)}
        if member.swaps_annotators and settings["annotator"] == CONSENSUS:
            settings["second_annotator"] = stated["annotator"]
    entries = []
    for member in members:
        report = reports[member.name]
        file_hash = text_digest(files[member.file])
        entries.append(
            SealedReport(member.name, member.file, report.report_fingerprint_sha256, file_hash)
        )
    manifest = Manifest(FORMAT_VERSION, card, source, settings, entries, "")
    for member in members:
        require_fit(member, reports[member.name], manifest, member.file)
    sealed = json_bytes(stamped(manifest, SUITE_FINGERPRINT))
    return {**view_files(reports), manifest_name(source.family): sealed}


def seal_folder(folder: Path) -> None:
    """Seal reports that were frozen one at a time, as a pipeline's stages do.

    Args:
        folder: Where they lie.
    """
    leader = transfer_member() if (folder / transfer_member().file).exists() else PRIMARY
    source = read_report(folder / leader.file).protocol.source
    members = members_for(source)
    reports = {member.name: read_report(folder / member.file) for member in members}
    files = seal(reports, {member.file: (folder / member.file).read_bytes() for member in members})
    with reserve(folder, seal_names(source.family), overwrite=True) as publish:
        publish(files)


def require_fit(member: Member, report: Report, manifest: Manifest, name: object) -> None:
    """Refuse a sound report that is the wrong one for its place in a suite.

    Args:
        member: The place.
        report: The report. It is judged by the settings that it declares.
        manifest: The suite's.
        name: What the message calls the report.
    """
    settings = member.own_settings(manifest.protocol)
    stated: JsonObject = {"kind": report.kind, "source": to_json(report.protocol.source)}
    source = next(
        (own for own in datasets_of(manifest.source) if own.family == member.corpus),
        manifest.source,
    )
    expected: JsonObject = {"kind": member.kind, "source": to_json(source)}
    is_open = member.corpus or manifest.protocol.get("annotator") == CONSENSUS
    if is_open:  # The second annotator is then the next by name.
        settings["second_annotator"] = report.settings.preparation.second_annotator
    for side in (stated, expected):  # Members may come from releases with different defaults.
        side["source"].pop("verification_spec_fingerprint_sha256", None)
    wrong = mismatches(stated | report.protocol.others, expected | settings, keys_of="left")
    if wrong:
        raise EvidenceError(
            f"{name} does not fit its role {member.name!r}: {wrong[0].place} should be "
            f"{wrong[0].right!r}, but is {wrong[0].left!r}.",
            REBUILD,
        )
