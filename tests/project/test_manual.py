"""The manual's `sh` and `python` blocks run as shown, a page at a time.

A `text` block shows output, or needs a cluster, root or a long time.
"""

import re
import subprocess
import sys
from itertools import groupby

import pytest
from support.manual import PAGES, all_blocks, blocks
from support.program import BUILD, ENVIRONMENT, ROOT


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_a_pages_commands_run(page, tmp_path):
    (tmp_path / "jobs").symlink_to(ROOT / "jobs")
    (tmp_path / "build").symlink_to(BUILD)
    paths = {"PATH": f"{BUILD}:{ENVIRONMENT['PATH']}", "PYTHONPATH": str(ROOT / "analysis")}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=ENVIRONMENT | paths, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"

    for language, neighbours in groupby(all_blocks(page), key=lambda block: block[0]):
        code = "\n".join(text for _, text in neighbours)
        if language == "python":
            run(sys.executable, "-c", code)
        elif language == "sh":
            # The one command that is left out is the one that is running now.
            run("bash", "-euo", "pipefail", "-c", re.sub(r"(?m)^tests/run\.sh.*", "", code))


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", (ROOT / page).read_text())
    assert [link for link in links if not ((ROOT / page).parent / link).exists()] == []


def test_the_settings_page_is_current(mlpsweep):
    assert (ROOT / "docs/settings.md").read_text() == mlpsweep("settings").stdout


@pytest.mark.parametrize("job", sorted(path.name for path in (ROOT / "jobs").glob("*.ini")))
def test_every_shipped_job_runs(mlpsweep, job):
    few = "--seeds 1 --splits 1 --epochs 1 --hidden 4 --trace none"
    mlpsweep(f"run {ROOT / 'jobs' / job} {few} -o out.h5")
    assert "failed" not in set(mlpsweep.table("out.h5", "runs")["stop"])
