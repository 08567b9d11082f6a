import json
import os

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import ROOT, SAMPLES, wls

import aicfit

SAVED = ROOT / "tests" / "saved_models"


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"sigma": 2}, {"intercept": False}, {"max_degree": 1}])
def test_a_saved_model_opens_whole(tmp_path, curve, options):
    result = aicfit.select(curve, **options)
    result.save(path := tmp_path / "model.json")
    opened = aicfit.load(path)
    pd.testing.assert_frame_equal(opened.to_frame(), result.to_frame())
    pd.testing.assert_frame_equal(opened.predict([0, 5], average=True), result.predict([0, 5], average=True))


def test_version_1_still_opens():
    """These files are never written again: every later release must read them as they are."""
    rows = pd.read_csv(SAMPLES / "calibration.csv").query("conc > 0")
    opened, expected = aicfit.load(SAVED / "v1_weighted.json"), wls(rows.conc, rows.signal, 2, rows.conc**-2.0)
    assert (opened.x, opened.noise.kind, opened.criterion, len(opened.candidates)) == ("conc", "1/x^2", "aicc", 6)
    assert opened.chosen.coefficients == pytest.approx(expected.params)
    assert opened.chosen.std_errors == pytest.approx(expected.bse)
    grouped = aicfit.load(SAVED / "v1_groups_dates.json")
    assert (list(grouped), list(grouped.errors)) == (["007"], ["lone"])
    assert grouped.predict("2024-01-11", group="007").y[0] == pytest.approx(
        wls(range(5), [1, 3, 4, 7, 9], 1).predict([1, 10])[0]
    )


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node[:2]) if isinstance(node, list) else ()
    return [found for key, child in children for found in [(*path, key), *places(child, (*path, key))]]


@settings(max_examples=600)
@given(
    st.data(),
    st.sampled_from(["v1_weighted.json", "v2_groups.json", "v2_robust.json"]),
    st.sampled_from(["delete", None, "text", -1, 99, 0, 1.5, True, [], {}]),
)
def test_a_damaged_model_is_refused_or_usable(cli, write, data, name, damage):
    holder = document = json.loads((SAVED / name).read_text())
    *path, key = data.draw(st.sampled_from(places(document)))
    for step in path:
        holder = holder[step]
    if damage == "delete":
        del holder[key]
    else:
        holder[key] = damage
    outcome = cli("predict", write(json.dumps(document), "model.json"), "--at", 3, "--format", "json")
    if outcome.code:
        assert (outcome.code, outcome.out, "model.json" in outcome.err) == (2, "", True)
    else:
        assert isinstance(outcome.json["predictions"][0]["y"], float)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer.*Upgrade"),
        (lambda text: text[:200], "damaged.*truncated"),
        (lambda text: "x,y\n1,2\n", "not a saved model"),
    ],
)
def test_refusals(write, change, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.load(write(change((SAVED / "v1_weighted.json").read_text())))


def test_an_input_is_never_written_over(cli, write, tmp_path, curve):
    path = write(curve)
    before = path.read_bytes()
    os.link(path, tmp_path / "link.json")
    assert cli("select", path, "--save", tmp_path / "link.json").code == 2
    assert cli("check", path, "--min-rows", 1, "--junit", path).code == 2
    with pytest.raises(aicfit.AicfitError):
        aicfit.select(path).save(path)
    assert path.read_bytes() == before


def test_the_folder_is_checked_before_the_data_are_read(cli, tmp_path):
    assert "folder does not exist" in cli("select", tmp_path / "absent.csv", "--save", tmp_path / "no/m.json").err


def test_a_failed_write_leaves_the_old_file(write, tmp_path, curve, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = write("old", "model.json")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(aicfit.AicfitError, match="No space"):
        aicfit.select(curve).save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_version_2_still_opens():
    """Never written again either. It has every kind of estimated noise, a ruled-out degree and an outlier."""
    opened = aicfit.load(SAVED / "v2_groups.json")
    assert [opened[key].noise.kind for key in opened] == ["unequal", "correlated", "equal"]
    assert ([it.line for it in opened["typo"].outliers], opened["standards"].candidates[-1].ruled_out) == (
        [110],
        "swings",
    )
    rows, noise = pd.read_csv(SAMPLES / "calibration.csv"), opened["standards"].noise
    expected = wls(rows.conc, rows.signal, 2, (rows.conc + noise.offset) ** (-2 * noise.power))
    assert opened["standards"].chosen.coefficients == pytest.approx(expected.params)
    assert aicfit.load(SAVED / "v2_robust.json").chosen.coefficients == pytest.approx([0, 2], abs=0.2)
