"""The command that adds a requirement to the environment that markfetch runs in."""

import json
import re
import sys
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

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
    if (receipt := Path(sys.prefix, "uv-receipt.toml")).is_file() and source:
        return _tool_command(receipt, requirement, source, editable=editable)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"uv pip install --python {python} {target}" if installer == "uv" else f"{python} -m pip install {target}"


def _tool_command(receipt: Path, requirement: str, source: str, *, editable: bool) -> str:
    """`uv tool install` removes whatever it is not given, so the extras and plugins already there are named again."""
    import tomllib

    present = tomllib.loads(receipt.read_text("utf-8")).get("tool", {}).get("requirements", [])
    extras = [extra for each in present if each["name"] == "markfetch" for extra in each.get("extras", ())]
    others = [_with_option(each) for each in present if each["name"] != "markfetch"]
    if _OWN_EXTRA.fullmatch(requirement):
        extras += requirement.removeprefix("markfetch[").removesuffix("]").split(",")
    else:
        others.append(f'--with "{requirement}"')
    own = f'{"-e " if editable else ""}"{_with_extras("markfetch", extras)} @ {source}"'
    return " ".join(["uv tool install", own, *others])


def _with_option(recorded: dict[str, Any]) -> str:
    name = _with_extras(recorded["name"], recorded.get("extras", []))
    if local := recorded.get("editable") or recorded.get("directory") or recorded.get("path"):
        return f'--with{"-editable" if "editable" in recorded else ""} "{name} @ {Path(local).absolute().as_uri()}"'
    if git := recorded.get("git"):
        repository, _, query = git.partition("#")[0].partition("?")
        given = dict(parse_qsl(query))
        revision = "".join(f"@{given[key]}" for key in ("rev", "tag", "branch") if key in given)
        folder = f"#subdirectory={given['subdirectory']}" if "subdirectory" in given else ""
        return f'--with "{name} @ git+{_without_login(repository)}{revision}{folder}"'
    if url := recorded.get("url"):
        return f'--with "{name} @ {_without_login(url)}"'
    return f'--with "{name}{recorded.get("specifier", "")}"'


def _with_extras(name: str, extras: list[str]) -> str:
    return f"{name}[{','.join(dict.fromkeys(extras))}]" if extras else name


def _without_login(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url) if urlsplit(url).scheme in ("http", "https") else url


def _provenance() -> tuple[str, bool, str]:
    """Where this copy was installed from (PEP 610), whether it is editable, and by which installer."""
    try:
        installed = distribution("markfetch")
    except PackageNotFoundError:
        return "", False, ""
    record = json.loads(installed.read_text("direct_url.json") or "{}")
    source = _without_login(record.get("url", ""))
    if vcs := record.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}{f'@{revision}' if revision else ''}"
    return source, bool(record.get("dir_info", {}).get("editable")), (installed.read_text("INSTALLER") or "").strip()
