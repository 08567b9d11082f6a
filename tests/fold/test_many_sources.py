"""Several files, and a cluster, give the answer of one file."""

import os
import socket
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from reading import pairs
from reference import exact_rss
from series import drifting, proportional, shrink_limits

import aicfit


def rss(result):
    return [candidate.rss for candidate in result.candidates]


@pytest.fixture
def parts(write, tmp_path, curve):
    """Each with its own layout."""
    curve["unit"] = ["a", "b"] * 30
    curve[40:].to_parquet(tmp_path / "c.parquet", row_group_size=6)
    german = curve[20:39][["unit", "y", "w", "x"]].rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",")
    return [
        write(curve[:20], "a.csv"),
        write("Run 2\n" + german, "b.csv"),
        write(curve[39:40], "one.csv"),
        tmp_path / "c.parquet",
    ]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as started:
        yield started


def test_files_are_matched_by_name(parts, curve):
    assert rss(aicfit.select(parts, max_degree=3)) == pytest.approx(exact_rss(curve.x, curve.y, range(4))[1:])


def test_errors_name_the_file(parts, write, curve):
    with pytest.raises(aicfit.AicfitError, match=r"other\.csv: There is no column 'y'"):
        aicfit.select([parts[0], write(curve.rename(columns={"y": "z"}), "other.csv")])
    with pytest.raises(aicfit.AicfitError, match=r"bare\.csv: Only some of the files have a header"):
        aicfit.select([parts[0], write("1,2\n3,4\n", "bare.csv")])


def test_a_file_from_another_locale_is_refused_where_its_marks_are_in_doubt(write):
    first = write("x;y\n1;1.5\n2;2.125\n", "a.csv")
    assert [y for _, y in pairs([first, write("x;y\n3;1.250\n4;2.500\n", "b.csv")])] == [1.5, 2.125, 1.25, 2.5]
    with pytest.raises(aicfit.AicfitError, match=r"c\.csv, column 'y': .* two ways"):
        pairs([first, write("x;y\n3,5;1.250\n4,5;2.500\n", "c.csv")])


@pytest.mark.parametrize("zones", [("", "+09:00"), ("Z", "")])
def test_times_with_and_without_an_offset_are_not_mixed(write, zones):
    times = [[f"2024-01-{day} 10:00{zone}" for day in (11, 12, 13)] for zone in zones]
    files = [
        write({"t": each, name: [1, 2, 3], "v": [1, 3, 2]}, f"{name}.csv")
        for name, each in zip("ab", times, strict=True)
    ]
    with pytest.raises(aicfit.AicfitError, match=r"b\.csv.*offset"):
        aicfit.select(files, "v", x="t")


def test_the_cluster_gives_the_local_answer(cluster, parts):
    address = cluster.scheduler_address
    for run in (
        lambda **where: aicfit.select(parts, weights="w", **where),
        lambda **where: aicfit.select(parts, by="unit", **where),
        lambda **where: aicfit.variables(parts, "y", **where),
    ):
        remote, local = run(scheduler=address), run()
        pd.testing.assert_frame_equal(remote.to_frame(), local.to_frame(), rtol=1e-9)
        assert remote.notices == local.notices
    assert len(aicfit.select(parts, scheduler=address).model.sample.x) == 60


def test_a_bad_cell_on_a_worker_has_its_file_and_line(cluster, parts, write):
    bad = write("x,y\n1,2\n2,3\n3,oops\n4,5\n", "bad.csv")
    with pytest.raises(aicfit.AicfitError, match=r"bad\.csv, line 4, column 'y'"):
        aicfit.select([*parts, bad], scheduler=cluster.scheduler_address)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_worker_that_dies_part_way_changes_nothing(cluster, parts, tmp_path, curve):
    """The last file is a pipe, which holds its worker in mid-read until that worker has been killed."""
    os.mkfifo(slow := tmp_path / "slow.csv")
    killed = []

    def kill_the_reader():
        with Client(cluster.scheduler_address, set_as_default=False) as client, open(slow, "w"):
            while sum(map(len, (busy := client.processing()).values())) != 1:
                time.sleep(0.02)
            worker = next(address for address, tasks in busy.items() if tasks)
            pid = client.run(os.getpid, workers=[worker])[worker]
            curve.to_csv(tmp_path / "whole.csv", index=False)
            os.replace(tmp_path / "whole.csv", slow)
            os.kill(pid, 9)
            killed.append(pid)

    threading.Thread(target=kill_the_reader, daemon=True).start()
    result = aicfit.select([parts[0], slow], scheduler=cluster.scheduler_address)
    assert killed
    assert rss(result) == pytest.approx(rss(aicfit.select(pd.concat([curve[:20], curve]))))


def test_an_unreachable_scheduler_is_named(cli, parts, monkeypatch):
    monkeypatch.setattr("aicfit.fold.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        code, out, err = cli("select", *parts, "--scheduler", address)
    assert (code, out) == (2, "")
    assert f"{address} cannot be reached" in err


def test_a_missing_extra_is_named(cli, parts, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, err = cli("select", *parts, "--scheduler", "local")
    assert code == 2
    assert "[cluster]" in err


def test_a_worker_of_another_version_is_refused(cluster, parts, monkeypatch):
    monkeypatch.setattr("aicfit.version.VERSION", "99.0")
    with pytest.raises(aicfit.AicfitError, match=r"A worker has aicfit .* and this is 99\.0"):
        aicfit.select(parts, scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("long", [False, True])
def test_the_cluster_finds_the_same_noise_and_outliers(cluster, write, random, monkeypatch, long):
    if long:
        shrink_limits(monkeypatch)
    draws = {"drift": drifting(random, 3_000), "up": proportional(random, 3_000)}
    frame = pd.concat([pd.DataFrame({"g": key, "x": x, "y": y}) for key, (x, y) in draws.items()], ignore_index=True)
    frame.loc[1_000, "y"] += 15
    files = [write(frame[4_000:], "a.csv"), write(frame[:2_000], "b.csv"), write(frame[2_000:4_000], "c.csv")]
    options = {"by": "g", "max_degree": 1, "omit_line": f"{files[1]}:5"}
    remote, local = (
        aicfit.select(files, scheduler=cluster.scheduler_address, **options),
        aicfit.select(files, **options),
    )
    assert list(remote.to_frame().noise) == ["unequal", "correlated"]
    assert [(it.file, it.line) for it in remote["drift"].outliers] == [(str(files[1]), 1_002)]
    assert [it.line for it in remote["drift"].omitted] == [5]
    assert list(remote.to_frame().aic) == pytest.approx(list(local.to_frame().aic), abs=10 if long else 1e-5)
