"""A production and a pull request, for the tests of `diff`."""

import json
import shutil

from harness.cases import CLOCK

UNIQUE = {"columns": [{"name": "id", "data_tests": ["unique"]}]}


def built(project, pairs, properties):
    """Each model is a pair: as production has it, or None, and as this target does."""
    project.targets(dev={}, prod={"schema": f"{project.schema}_prod"})
    project.models(**{name: before for name, (before, _) in pairs.items() if before})
    project.dbt("run", "--target", "prod")
    (project.folder / "prod").mkdir()
    shutil.copy(project.folder / "target/manifest.json", project.folder / "prod")
    project.models(**{name: after for name, (_, after) in pairs.items()})
    models = [{"name": name, **more} for name, more in properties.items()]
    project.write("models/schema.yml", {"models": models})
    project.dbt("run")


def diff(project, *args, code=0):
    return project.tidegauge("diff", "--state", "prod", *args, at=CLOCK, code=code)


def as_json(project, *args):
    models = json.loads(diff(project, "--format", "json", *args).stdout)["models"]
    return {model["node_id"].split(".")[2]: model for model in models}
