"""The manual's tables and examples agree with the settings and the tools."""

import re
from pathlib import Path

import pytest
import yaml
from pydantic import BaseModel

from markfetch import Settings
from markfetch.doors.toolbox import Toolbox
from markfetch.host import Host
from markfetch.operations.catalogue import OPERATIONS
from markfetch.registry import Registry
from markfetch.settings.sources import SHORT_NAMES

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page.read_text("utf-8") for page in ROOT.glob("docs/*.md")}
# This page's examples are about plugins that are not installed.
MANUAL = "\n".join(text for name, text in PAGES.items() if name != "plugins.md")


def quoted(cell):
    return re.findall(r"`([^`\n]+)`", cell)


def rows():
    """Each key of a settings table, with its row's cells by column."""
    for header, body in re.findall(r"^(\| Key \| Default \|.*)\n.*\n((?:\|.*\n)+)", MANUAL, re.MULTILINE):
        for line in body.splitlines():
            cells = {name.strip(): cell.strip() for name, cell in zip(header.split("|"), line.split("|"), strict=True)}
            yield from ((key, cells) for key in quoted(cells["Key"]))


def flattened(section, prefix=""):
    for name, value in section:
        yield from flattened(value, f"{prefix}{name}.") if isinstance(value, BaseModel) else [(prefix + name, value)]


@pytest.fixture(scope="module")
def bundled():
    return [each for each in Registry(Settings(environ={})).plugins if each.package.startswith("markfetch ")]


@pytest.fixture(scope="module")
def defaults(bundled):
    found = dict(flattened(Settings(environ={})))
    for plugin in bundled:
        found.update(flattened(plugin.settings or (), f"{plugin.section}."))
    return found


def test_the_tables_list_every_key_and_no_other(defaults):
    assert {key for key, _ in rows()} == defaults.keys()


def test_each_default_is_the_real_one(defaults):
    for key, cells in rows():
        real, written = defaults[key], cells["Default"].strip("`")
        if isinstance(real, bool):
            assert written == str(real).lower(), key
        elif isinstance(real, int | float):
            assert float(written.replace(",", "")) == real, key
        elif isinstance(real, str) and real and " " not in real:
            assert written == real, key
        elif not real:
            assert not re.fullmatch(r"true|false|[\d,.]+", written), key


def test_each_short_name_is_beside_its_key(bundled):
    real = set(SHORT_NAMES.items())
    for plugin in bundled:
        real |= {(name, f"{plugin.section}.{key}") for name, key in plugin.declared.short_names.items()}
    assert {(name, key) for key, cells in rows() for name in quoted(cells.get("Short name", ""))} == real


def test_the_example_files_load(defaults, tmp_path):
    sections = {key.partition(".")[0] for key in defaults}
    blocks = re.findall(r"^```yaml\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
    examples = [each for each in blocks if "SearXNG's" not in each and sections & yaml.safe_load(each).keys()]
    assert len(examples) >= 3
    for example in examples:
        (path := tmp_path / "config.yaml").write_text(example.replace("…", "x"), "utf-8")
        Toolbox(Host(Settings(path, environ={})))


def test_every_parameter_of_a_tool_is_documented():
    named = set(quoted(PAGES["tools.md"] + PAGES["search.md"]))
    assert {name for operation in OPERATIONS for name in operation.parameters.model_fields} - named == set()
