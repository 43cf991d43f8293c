import numpy as np
import pytest
from typer.testing import CliRunner

from gibbs_core.errors import GibbsError
from gibbs_core.studies.reproductions import CHECKS, PAPERS
from gibbs_lab.cli import cli


def reproduce(*arguments):
    printed = CliRunner().invoke(cli, ["reproduce", *map(str, arguments)], catch_exceptions=False)
    rows = [[cell.strip() for cell in line.split("|")] for line in printed.stdout.splitlines()]
    return {row[0]: row[1:] for row in rows if len(row) > 1}


def test_published_figures_stand_beside_ours():
    rows = reproduce("formulas", "--data-sets", 30)
    assert rows["median regression: oracle η"] == ["0.93", "0.798", "exact"]
    assert rows["limiting coverage at η = 0.93"][1] == "93.1%"
    assert rows["quantile that (52) targets at τ = 0.75"][:2] == ["0.75", "0.25"]
    _, weight, error = rows["weight of θ̂ in the posterior's centre at η = 0.25"]
    assert float(weight) == pytest.approx(1, abs=4 * float(error))


@pytest.mark.parametrize("name", PAPERS | CHECKS)
def test_every_study_gives_finite_figures(name, monkeypatch):
    # Fewer resamples and one data set, counted twice, keep the longest studies short.
    monkeypatch.setattr("gibbs_core.calibration.gpc.FEWER_RESAMPLES", 20)
    findings = list((PAPERS | CHECKS)[name].findings(lambda _, task: np.array([task(1)] * 2)))
    assert len(findings) >= 3
    assert np.isfinite([(found.ours, found.error) for found in findings]).all()
    assert all(0 <= found.ours <= 1 for found in findings if found.is_share)


def test_the_regions_figure_is_saved(tmp_path):
    reproduce("formulas", "--data-sets", 2, "--figures", tmp_path / "new")
    saved = sorted((tmp_path / "new").iterdir())
    assert [path.name for path in saved] == ["regions-400.png", "regions-50.png"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in saved)


def test_bad_arguments_are_named_before_any_work():
    with pytest.raises(GibbsError, match="no study called 'medain'"):
        reproduce("hinge", "medain")
    with pytest.raises(GibbsError, match="--scheduler or --workers"):
        reproduce("--scheduler", "127.0.0.1:1", "--workers", 2)
