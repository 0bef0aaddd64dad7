"""A suite: a fixed table of member reports, and the manifest that seals them."""

from collections.abc import Mapping
from pathlib import Path

from gazeforge.errors import EvidenceError, listing
from gazeforge.evidence import lund_pin
from gazeforge.evidence.documents import Document, differences, json_bytes, well_formed
from gazeforge.evidence.fingerprints import fingerprint, stamped, text_digest
from gazeforge.evidence.headline import summary_files, summary_names
from gazeforge.evidence.paths import inside
from gazeforge.evidence.protocol import Protocol
from gazeforge.evidence.reports import (
    FINGERPRINT,
    FORMAT_VERSION,
    REBUILD,
    load_report,
    read_stamped,
)
from gazeforge.evidence.roles import LUND, NATIVE, Role, members, settings_of, suite_settings
from gazeforge.evidence.writing import reserve

MANIFESTS = {LUND: "lund2013-suite-manifest.json", NATIVE: "native-event-suite-manifest.json"}
SUITE_FINGERPRINT = "suite_fingerprint_sha256"


def roles_for(source: Document) -> tuple[Role, ...]:
    return members(source["family"], len(source["annotators"]))


def seal_names(family: str) -> list[str]:
    return [MANIFESTS[family], *summary_names(family)]


def seal(reports: Mapping[str, Document]) -> dict[str, bytes]:
    """The files that complete a suite, the manifest last. Members must fit their roles."""
    primary = reports["primary"]
    source = primary["protocol"]["source"]
    family = source["family"]
    settings = {**reports.get("sensitivity", primary)["protocol"], **primary["protocol"]}
    manifest = {
        "format_version": FORMAT_VERSION,
        "kind": "suite",
        "benchmark": primary["benchmark"],
        "source": source,
        "protocol": {name: settings[name] for name in suite_settings(family)},
        "reports": [
            {
                "name": role.name,
                "path": role.file,
                FINGERPRINT: reports[role.name][FINGERPRINT],
                "file_sha256": text_digest(json_bytes(reports[role.name])),
            }
            for role in roles_for(source)
        ],
    }
    for role in roles_for(source):
        require_fit(role, reports[role.name], manifest, role.file)
    sealed = json_bytes(stamped(manifest, SUITE_FINGERPRINT))
    return {**summary_files(family, reports), MANIFESTS[family]: sealed}


def seal_folder(folder: Path) -> None:
    """Seal reports that were frozen one at a time, as a pipeline's stages do."""
    with well_formed(folder):
        source = load_report(folder / "primary.json")["protocol"]["source"]
        files = seal({role.name: load_report(folder / role.file) for role in roles_for(source)})
    with reserve(folder, seal_names(source["family"]), overwrite=True) as publish:
        publish(files)


def require_fit(role: Role, report: Document, manifest: Document, name: object) -> None:
    """A sound report can still be the wrong one: check its kind, source and settings."""
    protocol = role.protocol(Protocol.build(manifest["protocol"]))
    expected = protocol.settings(settings_of(role.kind, manifest["source"]["family"]))
    expected = {"kind": role.kind, "source": manifest["source"], **expected}
    stated = {**report["protocol"], "kind": report["kind"]}
    for place, wanted, found in differences(expected, {key: stated.get(key) for key in expected}):
        raise EvidenceError(
            f"{name} does not fit its role {role.name!r}: {place} should be {wanted!r}, "
            f"but is {found!r}. {REBUILD}"
        )


def require_source(source: Document, name: object) -> None:
    """A claim to the pinned files, or to a specification, must be borne out."""
    for part in source.get("datasets", [source]):
        if part.get("verified_checkout"):
            pinned = lund_pin.Selection.of(part["annotators"], part["families"]).summary()
            for place, _, found in differences(pinned, part):
                raise EvidenceError(
                    f"{name} does not name the pinned Lund2013 source: {place} is {found!r}. "
                    f"{REBUILD}"
                )
        if part["family"] == NATIVE:
            stated = part["specification_fingerprint_sha256"]
            if fingerprint(part["specification"]) != stated:
                raise EvidenceError(f"{name}: the specification in it was edited. {REBUILD}")


def find_manifest(folder: Path) -> Path | None:
    present = [inside(folder, name) for name in MANIFESTS.values() if (folder / name).exists()]
    if len(present) > 1:
        raise EvidenceError(f"{folder} holds two suites' manifests. Remove the outdated one.")
    return present[0] if present else None


def load_manifest(folder: Path) -> Document:
    """A suite's manifest, checked as far as it can be without opening its members."""
    if (path := find_manifest(folder)) is None:
        raise EvidenceError(
            f"{folder} is an incomplete suite: its manifest is missing. Run the suite again with "
            "--overwrite (in a project, `dvc repro`)."
        )
    manifest = read_stamped(path, SUITE_FINGERPRINT)
    with well_formed(path):
        require_source(manifest["source"], path)
        expected = sorted(role.name for role in roles_for(manifest["source"]))
        if (found := sorted(entry["name"] for entry in manifest["reports"])) != expected:
            raise EvidenceError(
                f"{path} must list the reports {listing(expected)}, but lists {listing(found)}. "
                f"{REBUILD}"
            )
        if len({inside(folder, entry["path"]) for entry in manifest["reports"]}) < len(found):
            raise EvidenceError(f"{path} names one file for two reports. {REBUILD}")
    return manifest


def require_sealed(path: Path, report: Document, entry: Document) -> None:
    if report[FINGERPRINT] != entry[FINGERPRINT]:
        raise EvidenceError(
            f"{path} is not the report that was sealed: the manifest lists the fingerprint "
            f"{entry[FINGERPRINT][:12]}, the file has {report[FINGERPRINT][:12]}. It was edited, "
            f"swapped, or rebuilt by a run that did not finish. {REBUILD}"
        )
    if text_digest(path.read_bytes()) != entry["file_sha256"]:
        raise EvidenceError(f"{path} was saved again: its bytes are not the sealed ones. {REBUILD}")
