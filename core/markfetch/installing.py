"""The command that adds a requirement to the environment that markfetch runs in."""

import json
import re
import sys
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit

_OWN_EXTRA = re.compile(r"markfetch\[[\w,-]+\]")


def install_command(requirement: str) -> str:
    """For a requirement such as `markfetch[playwright]`.

    markfetch is on no package index, so its extras are asked of the folder, wheel or repository that it came from.
    """
    own = _OWN_EXTRA.fullmatch(requirement)
    source, editable, installer = _provenance()
    target = f'{"-e " if editable else ""}"{requirement} @ {source}"' if own and source else f'"{requirement}"'
    if own and not source:
        target = f'".{requirement.removeprefix("markfetch")}"'  # To be run in a clone, as no better place is known.
    if Path(sys.prefix, "uv-receipt.toml").is_file() and source:
        return f"uv tool install {target}" if own else f'uv tool install "markfetch @ {source}" --with {target}'
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"uv pip install --python {python} {target}" if installer == "uv" else f"{python} -m pip install {target}"


def _provenance() -> tuple[str, bool, str]:
    """Where this copy was installed from (PEP 610), whether it is editable, and by which installer."""
    try:
        installed = distribution("markfetch")
    except PackageNotFoundError:
        return "", False, ""
    record = json.loads(installed.read_text("direct_url.json") or "{}")
    source = record.get("url", "")
    if urlsplit(source).scheme in ("http", "https"):
        source = re.sub(r"(?<=//)[^/]*@", "", source)
    if vcs := record.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}{f'@{revision}' if revision else ''}"
    return source, bool(record.get("dir_info", {}).get("editable")), (installed.read_text("INSTALLER") or "").strip()
