"""The whole settings tree."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, PrivateAttr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from markfetch.settings import sources
from markfetch.settings.base import Section, describe
from markfetch.settings.fetching import (
    CacheSettings,
    ExtractSettings,
    NetworkSettings,
    PluginsSettings,
    PolicySettings,
)
from markfetch.settings.reading import BatchSettings, CrawlSettings, SnapshotsSettings
from markfetch.settings.search import SearchSettings
from markfetch.settings.service import AuthSettings, PromptsSettings, ServerSettings, StateSettings, ToolsSettings

SectionT = TypeVar("SectionT", bound=Section)


class Settings(BaseSettings):
    """`Settings(extract={"engine": "readability"})` overrides the environment, which overrides the file."""

    model_config = SettingsConfigDict(frozen=True, extra="allow", hide_input_in_errors=True, case_sensitive=True)

    plugins: PluginsSettings = Field(default_factory=PluginsSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    policy: PolicySettings = Field(default_factory=PolicySettings)
    cache: CacheSettings = Field(default_factory=CacheSettings)
    extract: ExtractSettings = Field(default_factory=ExtractSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    batch: BatchSettings = Field(default_factory=BatchSettings)
    crawl: CrawlSettings = Field(default_factory=CrawlSettings)
    snapshots: SnapshotsSettings = Field(default_factory=SnapshotsSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    tools: ToolsSettings = Field(default_factory=ToolsSettings)
    prompts: PromptsSettings = Field(default_factory=PromptsSettings)
    state: StateSettings = Field(default_factory=StateSettings)

    _path: Path | None = PrivateAttr()
    _environ: Mapping[str, str] = PrivateAttr()
    _above_short_names: sources.Tree = PrivateAttr()
    _tree: sources.Tree = PrivateAttr()

    def __init__(
        self, config: str | os.PathLike[str] | None = None, environ: Mapping[str, str] | None = None, **sections: Any
    ) -> None:
        """`config` names the YAML file. An `environ` replaces the process's variables and the user's own file."""
        isolated = environ is not None and not (config or {"MARKFETCH_CONFIG", "FORAGE_CONFIG"} & set(environ))
        environ = dict(os.environ if environ is None else environ)
        path = None if isolated else sources.config_path(config, environ)
        above = sources.merge(sources.from_long_names(environ), sections)
        above_files = sources.merge(sources.from_short_names(sources.SHORT_NAMES, environ), above)
        files = sources.from_file(path) if path else {}
        prompts = sources.merge(files, above_files).get("prompts")
        if isinstance(prompts, dict) and (prompts_path := prompts.get("prompts_path")):
            external = sources.from_file(sources.in_folder(str(prompts_path), "prompts.yaml"))
            files = sources.merge(files, {"prompts": external.get("prompts", external)})
        tree = sources.merge(files, above_files)
        try:
            super().__init__(**tree)
        except ValidationError as error:
            raise describe(error, sources.variables(sources.SHORT_NAMES, environ)) from None
        self._path, self._environ, self._above_short_names, self._tree = path, environ, above, tree

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The library's own environment source cannot see the sections that plugins add.
        return (init_settings,)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        # Plugins' keys are held unvalidated here, so their secrets are not masked.
        yield "config", self._path

    @property
    def config_path(self) -> Path | None:
        return self._path

    @property
    def environ(self) -> Mapping[str, str]:
        return self._environ

    def for_plugin(self, model: type[SectionT], section: str, short_names: Mapping[str, str]) -> SectionT:
        """A plugin's own keys from `section`, validated."""
        short = {section: sources.from_short_names(short_names, self._environ)}
        given = sources.merge(self._tree, short, self._above_short_names)[section]
        try:
            return model.model_validate({key: value for key, value in dict(given).items() if key in model.model_fields})
        except ValidationError as error:
            raise describe(error, sources.variables(short_names, self._environ, f"{section}."), section) from None

    def plugin_keys(self) -> set[str]:
        """Each given `section.key` that is not the host's own."""
        keys = set()
        for section, value in self:
            given = value.model_extra if isinstance(value, BaseModel) else value
            keys |= {f"{section}.{key}" for key in given or ()} if isinstance(given, dict | None) else {section}
        return keys
