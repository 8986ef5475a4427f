"""The YAML settings file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from markfetch.errors import SettingsError

_STRUCTURAL = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_HINT = "Indent with spaces, and put a value or key that starts with a symbol such as * in quotes."


class _Loader(yaml.SafeLoader):
    """Values stay text until their setting reads them: YAML's own guesses make `no` false and a cookie `0123` 83."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [resolver for resolver in resolvers if resolver[0] in _STRUCTURAL]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """The second of two equal keys would silently replace the first."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise SettingsError(
                        f"Bad settings: {key.value} is given again at line {key.start_mark.line + 1}.", "Merge the two."
                    )
                seen.add(key.value)
        return node


def read(path: Path) -> dict[str, Any]:
    try:
        tree = yaml.load(data := path.read_bytes(), _Loader) or {}
        tree = _without_nulls(tree) if isinstance(tree, dict) else tree
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = (error.problem or "").partition(" alias '")[0].partition(" the tag '")[0]
        hint = "Replace its no-break spaces with plain ones." if "\xa0".encode() in data else _HINT
        raise SettingsError(f"{path} is not valid YAML{where}: {problem}.", hint) from None
    except yaml.YAMLError:
        raise SettingsError(f"{path} is not plain UTF-8 text.", "Save it as UTF-8.") from None
    except (ValueError, KeyError, AttributeError):
        raise SettingsError(f"{path} has a value that does not fit its !! tag.", _HINT) from None
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply, or an alias holds itself.") from None
    if not isinstance(tree, dict):
        raise SettingsError(f"{path} must hold sections, such as `extract:`.")
    return tree


def _without_nulls(tree: Mapping[Any, Any]) -> dict[str, Any]:
    """An empty section or a null means the default."""
    return {
        str(key): _without_nulls(value) if isinstance(value, dict) else value
        for key, value in tree.items()
        if value is not None
    }
