"""The demo's flights under every kind of test, with a planted fault for most."""

import shutil

from harness.project import ROOT
from tidegauge.commands import demo


def build(project):
    """Play the demo's two mornings in the project's folder, and give what the hook said."""
    project.folder /= "flights"
    demo.create(project.folder)
    shutil.copytree(
        ROOT / "integration_tests/every_test", project.folder / "models", dirs_exist_ok=True
    )
    calm = project.dbt("build", "--vars", demo.CALM_MORNING, code=1)
    project.tidegauge("refit", "--vars", demo.CALM_MORNING)
    return calm.said + project.dbt("build", code=1).said
