"""Finding installed plugins, working or not."""

import json
import subprocess
import sys
import textwrap

import pytest

import markfetch
from markfetch import Settings, SettingsError, install_command
from markfetch.registry import Registry

WORKING = """
from markfetch import Document, Plugin, Section, hookimpl

@hookimpl
def extract(response):
    return Document("from a stranger")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a package with one plugin, as an installer would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def install(source, name="stranger"):
        (tmp_path / "stranger_plugin.py").write_text(textwrap.dedent(source))
        (info := tmp_path / "stranger-1.2.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: stranger\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[markfetch.plugins]\n{name} = stranger_plugin\n")

    yield install
    sys.modules.pop("stranger_plugin", None)


def found(name="stranger", **sections):
    registry = Registry(Settings(environ={}, **sections), list({name, "text"}))
    return next(record for record in registry.plugins if record.name == name)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("import nothing_like_this", "No module named"),
        ("def (", "SyntaxError"),
        ("assert False, 'old\\nPython'", "old Python"),
        ("raise SystemExit(3)", "SystemExit"),
        ("x = 1", "no function marked"),
        (WORKING + "PLUGIN = {}", "must be a markfetch.Plugin"),
        (WORKING + "PLUGIN = Plugin(lacks=lambda settings: 1 / 0)", "ZeroDivisionError"),
        (WORKING.replace("def extract", "def extrakt"), "extrakt"),
        (WORKING.replace("(response)", "(respons)"), "respons"),
        (WORKING.replace("(response)", "(*, response)"), "keyword-only"),
        (WORKING.replace("def ", "async def "), "plain `def`"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_plugin_is_listed_with_its_fault(install, source, problem):
    install(source)
    record = found()
    assert (record.status, record.package) == ("broken", "stranger 1.2")
    assert problem in record.problem


def test_a_broken_plugins_keys_do_not_stop_the_server(install, caplog):
    install("import nothing_like_this")
    assert found(stranger={"key": 1}, extract={"stranger_mirror": "x"}).status == "broken"
    assert "extract.stranger_mirror, stranger.key" in caplog.text


def test_a_disabled_plugin_is_not_imported(install):
    install(WORKING)
    assert found(plugins={"disabled": "stranger"}).status == "disabled"
    assert "stranger_plugin" not in sys.modules


def test_an_installed_plugin_replaces_the_bundled_one_of_its_name(install):
    install(WORKING, name="text")
    assert found("text").package == "stranger 1.2"


def test_an_unknown_plugin_name():
    with pytest.raises(SettingsError, match=r"plugins\.order names no plugin: nativ\."):
        found("text", plugins={"order": "nativ"})


def test_the_command_lists_each_plugin_and_what_it_lacks(install):
    install(WORKING + "print('chatter')\nPLUGIN = Plugin(requires=('nothing_like_this',), install='some-library>=2')")
    done = subprocess.run([sys.executable, "-m", "markfetch", "plugins"], capture_output=True, text=True, check=True)
    rows = {line.split()[0]: " ".join(line.split()) for line in done.stdout.splitlines()}
    assert rows["stranger"].startswith("stranger extract stranger 1.2 missing: ")
    assert rows["stranger"].endswith('"some-library>=2"')
    assert rows["text"] == f"text extract markfetch {markfetch.__version__} ready"
    assert "chatter" not in rows
    assert [row for row in rows.values() if "broken" in row] == []


@pytest.mark.parametrize(
    ("record", "installer", "command"),
    [
        ({"url": "file:///src", "dir_info": {}}, "pip", 'python -m pip install "markfetch[redis] @ file:///src"'),
        (
            {"url": "file:///src", "dir_info": {"editable": True}},
            "pip",
            'python -m pip install -e "markfetch[redis] @ file:///src"',
        ),
        (
            {"url": "https://token@git.test/m.git", "vcs_info": {"vcs": "git", "requested_revision": "v1"}},
            "uv",
            'uv pip install --python python "markfetch[redis] @ git+https://git.test/m.git@v1"',
        ),
        ({"url": "file:///src"}, "uv tool", 'uv tool install "markfetch[redis] @ file:///src"'),
        ({}, "pip", 'python -m pip install ".[redis]"'),
    ],
)
def test_extras_are_asked_of_the_place_that_markfetch_came_from(tmp_path, monkeypatch, record, installer, command):
    (info := tmp_path / "markfetch-9.dist-info").mkdir()
    (info / "METADATA").write_text("Name: markfetch\nVersion: 9\n")
    (info / "direct_url.json").write_text(json.dumps(record))
    (info / "INSTALLER").write_text(installer.split()[0])
    if installer == "uv tool":
        (tmp_path / "uv-receipt.toml").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "executable", "python")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert install_command("markfetch[redis]") == command


def test_adding_an_extra_to_a_uv_tool_keeps_its_extras_and_plugins(tmp_path, monkeypatch):
    (tmp_path / "uv-receipt.toml").write_text(
        f"""[tool]
        requirements = [
            {{ name = "markfetch", extras = ["youtube"], directory = "/src" }},
            {{ name = "a", editable = '{tmp_path}' }},
            {{ name = "b", git = "https://ann:secret@git.test/b.git?rev=v1" }},
            {{ name = "c", extras = ["d"], specifier = ">=2" }},
        ]""",
        "utf-8",
    )
    monkeypatch.setattr("markfetch.installing._provenance", lambda: ("file:///src", False, "uv"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    kept = f'--with-editable "a @ {tmp_path.as_uri()}" --with "b @ git+https://git.test/b.git@v1" --with "c[d]>=2"'
    assert install_command("markfetch[redis]") == f'uv tool install "markfetch[youtube,redis] @ file:///src" {kept}'
    assert install_command("e") == f'uv tool install "markfetch[youtube] @ file:///src" {kept} --with "e"'


def test_every_public_name_exists():
    assert all(getattr(markfetch, name) for name in markfetch.__all__)


def test_start_up_imports_no_heavy_library():
    script = "import sys, markfetch; markfetch.Markfetch(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"mcp", "httpx", "numpy", "trafilatura", "lxml", "playwright", "pypdf", "fastapi", "ddgs", "redis", "yaml"}
    assert heavy & set(loaded) == set()
