"""The scripts of experiments/ run from end to end on the stimuli that they make themselves."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

pytest.importorskip("jetmatch")
FOLDER = Path(__file__).resolve().parent.parent / "experiments"
SCRIPTS = sorted(file.stem for paper in ("okada", "kalocsai") for file in FOLDER.glob(f"{paper}_*"))


@pytest.fixture
def run_script(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(FOLDER)

    def run(name):
        importlib.import_module(name).run(
            importlib.import_module("study").Study(None, tmp_path, True)
        )
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_prints_tables_and_draws_figures(run_script, tmp_path, name):
    printed = run_script(name)
    assert "simulated stimuli" in printed and "| --- |" in printed
    assert "nan" not in printed.replace("|", " ").replace(",", " ").split()
    assert list(tmp_path.glob("*.png"))
    assert f"{name}.run" in (FOLDER / "run_all.py").read_text()
    if name == "okada_classification":
        assert "| voting | 7 of 7" in printed


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module


def test_a_finding_is_judged_by_its_own_claim(module):
    noise = np.tile([-1.0, 1.0], 10)
    for shift, holding in {2: {"higher"}, 0.1: {"equal", "no higher"}, -2: {"no higher"}}.items():
        for claim in ("higher", "equal", "no higher"):
            finding = module("findings").Finding("", claim, noise + shift, 0 * noise)
            assert finding.replicated == (claim in holding)


def test_the_ceiling_of_accuracy_is_what_the_true_accuracies_reach(module):
    random = np.random.default_rng(1)
    true, trials = random.uniform(0.55, 0.8, 1000), np.full(1000, 44)
    seen = random.binomial(trials, true) / trials
    expected = np.corrcoef(true, seen)[0, 1]
    assert module("agreement").with_accuracy(true, seen)[0] == pytest.approx(expected)
    ceiling = module("agreement").accuracy_ceiling(seen, trials)
    assert ceiling[0] == pytest.approx(expected, abs=0.04)


def test_agreement_with_matrices_is_the_mean_rank_correlation(module):
    model, *people = (squareform(pairs) for pairs in np.random.default_rng(1).random((4, 15)))
    expected = np.mean([spearmanr(squareform(model), squareform(p)).statistic for p in people])
    assert module("agreement").with_matrices(model, np.array(people))[0] == pytest.approx(expected)
