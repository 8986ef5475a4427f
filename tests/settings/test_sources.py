"""Where settings come from, and what a mistake in them says."""

import re

import pytest
from pydantic import SecretStr

from markfetch import Document, Markfetch, Plugin, Section, Settings, SettingsError, hookimpl
from markfetch.settings.sources import SHORT_NAMES


@pytest.fixture
def written(tmp_path):
    def write(text, codec="utf-8"):
        (path := tmp_path / "config.yaml").write_bytes(text.encode(codec))
        return path

    return write


def test_each_source_overrides_the_one_before(written):
    path, short, long = (
        written("network:\n  timeout: 1\n  allow_hosts: [a]"),
        {"FETCH_TIMEOUT_MS": "2000"},
        {"MARKFETCH_NETWORK__TIMEOUT": "3"},
    )
    layers = [
        Settings(environ={}),
        Settings(path, {}),
        Settings(path, short),
        Settings(path, short | long),
        Settings(path, short | long, network={"timeout": 4}),
    ]
    assert [each.network.timeout for each in layers] == [15, 1, 2, 3, 4]
    assert layers[-1].network.allow_hosts == ("a",)


def test_where_the_file_is_looked_for(written, monkeypatch):
    path = written("network: {timeout: 1}")
    monkeypatch.chdir(path.parent)
    assert Settings().config_path is None
    assert Settings(environ={"MARKFETCH_CONFIG": str(path.parent)}).config_path == path
    monkeypatch.setattr("platformdirs.user_config_path", lambda *names, **options: path.parent)
    assert Settings().network.timeout == 1
    with pytest.raises(SettingsError, match="Cannot read"):
        Settings(path.parent / "absent.yaml")


@pytest.mark.parametrize("key", sorted(set(SHORT_NAMES.values())))
def test_every_short_name_sets_a_real_key(key):
    section = Settings(environ={})
    for part in key.split("."):
        assert part in type(section).model_fields
        section = getattr(section, part)


@pytest.mark.parametrize("text", ["a, b", '["a", "b"]', '[ "a","b" ]'])
def test_lists_in_the_environment(text):
    assert Settings(environ={"MARKFETCH_NETWORK__ALLOW_HOSTS": text}).network.allow_hosts == ("a", "b")


def test_variables_as_people_set_them():
    settings = Settings(
        environ={"MARKFETCH_LOG_LEVEL": "DEBUG", "COMPLIANCE_MODE": " Strict ", "HONEST_UA": "1", "PORT": ""}
    )
    assert (settings.server.log_level, settings.policy.strict, settings.policy.honest_ua) == ("debug", True, True)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("value", ["0123", "1_000", "12:30", "no", "1.10", "2026-01-15", "0x1F"])
def test_a_value_is_not_reinterpreted(written, codec, value):
    text = "cache:\r\n  enabled: no\r\nbatch:\r\n"
    text += f"extract:\r\n  domain_overrides:\r\n    a.test:\r\n      cookies: {{id: {value}}}\r\n"
    settings = Settings(written(text, codec), {})
    assert settings.extract.domain_overrides["a.test"].cookies["id"].get_secret_value() == value
    assert settings.cache.enabled is False


def test_anchors_and_merges(written):
    path = written(
        "extract:\n  domain_overrides:\n    a.test: &slow {timeout: 9, scroll: true}\n"
        "    b.test: {<<: *slow, timeout: 8}"
    )
    override = Settings(path, {}).extract.domain_overrides["b.test"]
    assert (override.timeout, override.scroll) == (8, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("network:\n  timeuot: 1", "network.timeuot: unknown key"),
        ("extract:\n  engin: native", "unknown key extract.engin. Did you mean extract.engine?"),
        ("netwerk:\n  timeout: 1", "Did you mean network.timeout?"),
        ("timeout: 1", "unknown key timeout"),
        ("network: hunter2", "network: must hold keys"),
        ("network:\n  timeout: hunter2", "network.timeout: Input should be a valid number"),
        ("network:\n  timeout: inf", "network.timeout"),
        ("network:\n  timeout: 1\nnetwork:\n  proxy: hunter2", "network is given again at line 3"),
        ("network:\n\tproxy: hunter2", "at line 2"),
        ("network:\n  proxy: *hunter2", "in quotes"),
        ("network:\n  proxy: !hunter2 a", "at line 2"),
        ("network:\n  timeout:\xa01\n  proxy: a", "no-break spaces"),
        ("extract:\n  user_agent: Zoë", "extract.user_agent must be printable ASCII"),
        ("network:\n  proxy: !!int hunter2", "does not fit its !! tag"),
        ("network: &a {proxy: *a}", "an alias holds itself"),
        ("- hunter2", "must hold sections"),
        ("extract:\n  engine: nativ", "extract.engine names no extractor"),
        ("extract:\n  engine: amazon", "extract.engine names no extractor"),
        (f"network:\n  ca_file: '{__file__}'", "no certificate in PEM form"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_in_the_file_is_named_without_its_value(written, text, words):
    with pytest.raises(SettingsError, match=re.escape(words)) as caught:
        Markfetch(Settings(written(text), {}))
    assert "hunter2" not in str(caught.value)


def test_a_file_in_a_legacy_encoding(written):
    with pytest.raises(SettingsError, match="Save it as UTF-8"):
        Settings(written("# café au lait\n", "cp1252"), {})


@pytest.mark.parametrize(
    "name",
    [
        "RATE_LIMIT_PER_DOMAIN",
        "FETCH_TIMEOUT_MS",
        "MARKFETCH_PORT",
        "MARKFETCH_CACHE__EXTRACT__TTL",
        "MARKFETCH_CACHE__NOPE",
    ],
)
def test_a_bad_variable_is_named(name):
    with pytest.raises(SettingsError, match=name):
        Settings(environ={name: "many"})


def test_a_misspelt_variable_gets_a_warning(caplog):
    Markfetch(Settings(environ={"MARKFETCH_ALLOW_HOST": "a", "MARKFETCH_SERVICE_HOST": "b"}), ["text"])
    assert caplog.messages == [
        "The variable MARKFETCH_ALLOW_HOST is not a setting. Did you mean MARKFETCH_ALLOW_HOSTS?"
    ]


class Tides:
    class Keys(Section):
        wait: float = 1
        token: SecretStr | None = None

    PLUGIN = Plugin(settings=Keys, short_names={"TIDES_WAIT_MS": "wait"})

    @hookimpl
    def extract(self, context):
        return Document(f"{context.settings.wait:g}")


def test_a_plugins_settings_have_the_same_sources(written):
    path, short = written("tides:\n  wait: 2\n  token: hunter2"), {"TIDES_WAIT_MS": "3000"}
    layers = [
        Settings(environ={}),
        Settings(path, {}),
        Settings(path, short),
        Settings(path, short | {"MARKFETCH_TIDES__WAIT": "4"}),
    ]
    assert [Markfetch(each, [Tides]).extract("x").markdown for each in layers] == ["1", "2", "3", "4"]
    assert "hunter2" not in repr(layers) + str(layers[1])


@pytest.mark.parametrize(
    ("key", "words"), [("WAIT", r"tides\.wait \(from MARKFETCH_TIDES__WAIT"), ("WIAT", r"mean tides\.wait")]
)
def test_a_plugins_settings_are_checked(key, words):
    with pytest.raises(SettingsError, match=words):
        Markfetch(Settings(environ={f"MARKFETCH_TIDES__{key}": "soon"}), [Tides])
