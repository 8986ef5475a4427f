import re
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]


def test_no_new_major_release_can_break_a_fresh_install():
    extras = [each for group in PROJECT["optional-dependencies"].values() for each in group]
    unbounded = [each for each in PROJECT["dependencies"] + extras if "<" not in each.partition(";")[0]]
    # tzdata is data, and numbered by year.
    assert {re.split(r"\W", each)[0] for each in unbounded} <= {"markfetch", "tzdata"}
