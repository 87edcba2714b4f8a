"""Dask arrays, and files that are streamed."""

import io
import signal
import sys
import threading

import dask
import numpy as np
import pytest
import xarray as xr
from support import labelled

import credibly as cr
from credibly.engine import lazy, mapper, streaming, workers

CALLS = [
    lambda data: cr.hdi(data, [0.5, 0.9]),
    lambda data: cr.eti(data, dim="draw"),
    lambda data: cr.mode(data),
    lambda data: cr.direction(data, weights=np.arange(4000.0)),
    lambda data: cr.rope_decision(data, {"effect": (-0.1, 0.1)}),
    lambda data: cr.hdi(cr.contrast(data, "site", op="ratio", transform=np.exp)),
    lambda data: cr.summary(data, rope={"effect": (0, 1)}, threshold=0, dim="draw"),
    lambda data: cr.summary(data, rope=(0, 1), mc_error=True, var_names=["tau", "effect"]),
]


def refuse(*args, **kwargs):
    raise AssertionError("dask computed early")


@pytest.mark.parametrize("chunks", [{"chain": 1, "draw": 100}, {"site": 1, "draw": 333}])
@pytest.mark.parametrize("call", CALLS)
def test_dask_is_lazy_and_equal(trace, posterior, call, chunks, monkeypatch):
    monkeypatch.setattr(lazy, "_TASK_VALUES", 9000)
    groups = {"posterior": posterior, "prior": xr.Dataset(trace["prior"].data_vars)}
    chunked = {"posterior": posterior.chunk(chunks), "prior": groups["prior"].chunk()}
    with dask.config.set(scheduler=refuse):
        found = call(xr.DataTree.from_dict(chunked))
    assert dask.is_dask_collection(found)
    xr.testing.assert_allclose(found.compute(), call(xr.DataTree.from_dict(groups)))


def test_a_lazy_region_keeps_every_segment(posterior):
    found = cr.hdr(posterior.chunk(draw=100)).compute()
    xr.testing.assert_equal(found.dropna("segment", how="all"), cr.hdr(posterior))


def test_a_local_cluster(posterior):
    from dask.distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster):
        found = cr.summary(posterior.chunk(chain=1, draw=250), rope=(0, 1)).compute()
    xr.testing.assert_allclose(found, cr.summary(posterior, rope=(0, 1)))


@pytest.fixture
def small_slabs(monkeypatch):
    for module in (streaming, mapper):
        monkeypatch.setattr(module, "SLAB_BYTES", 60_000)


def saved(x, path, stored):
    encoding = {"x": {"chunksizes": stored, "zlib": True}} if stored else None
    x.to_netcdf(path, engine="h5netcdf", encoding=encoding)
    return xr.open_dataset(path)


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize("stored", [None, (1, 25, 6, 40), (1, 50, 1, 7), (4, 100, 4, 3)])
def test_a_file_is_streamed_and_each_chunk_read_once(rng, tmp_path, stored, monkeypatch):
    x = labelled(rng.normal(size=(4, 100, 6, 40)))
    reads, read = [], streaming._read
    monkeypatch.setattr(streaming, "_read", lambda *box: reads.append(read(*box)) or reads[-1])
    with saved(x, tmp_path / "x.nc", stored) as opened:
        found = cr.summary(opened)
        assert not opened["x"].variable._in_memory
    assert sum(values.size for values in reads) == x.size
    assert max(values.nbytes for values in reads) <= 120_000
    # Every draw is unique, so it tells which chunk it came from.
    cells = np.indices(x.shape).reshape(4, -1) // np.array(stored or (1, 1, 1, 1))[:, None]
    chunk_of = dict(zip(x.values.flat, map(tuple, cells.T.tolist()), strict=True))
    touched = [{chunk_of[value] for value in values.flat} for values in reads]
    assert sum(map(len, touched)) == len(set(chunk_of.values()))
    xr.testing.assert_allclose(found, cr.summary(x))


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize(
    "options", [{}, {"dim": "draw"}, {"coords": {"d1": [30, 3, *range(5, 25)], "chain": [1, 2, 3]}}]
)
def test_streaming_in_any_dim_order_and_selection(rng, tmp_path, options):
    x = labelled(rng.normal(size=(4, 100, 6, 40)).astype("f4")).transpose("d0", "draw", "d1", ...)
    with saved(x, tmp_path / "x.nc", (6, 16, 40, 1)) as opened:
        xr.testing.assert_equal(cr.hdi(opened, **options)["x"], cr.hdi(x, **options))


@pytest.mark.usefixtures("small_slabs")
def test_a_temporary_disk_that_refuses_is_explained(rng, tmp_path, monkeypatch):
    x = labelled(rng.normal(size=(4, 100, 240)))
    with saved(x, tmp_path / "x.nc", (1, 25, 240)) as opened:
        monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: (tmp_path / "x.nc").open("rb"))
        with pytest.raises(OSError, match=r"Regrouping 'x' needs .* Set TMPDIR"):
            cr.hdi(opened)


@pytest.mark.parametrize(
    ("terminal", "quiet_seconds", "shown"), [(True, 0, True), (False, 0, False), (True, 1e6, False)]
)
def test_only_long_work_in_a_terminal_has_a_bar(rng, monkeypatch, terminal, quiet_seconds, shown):
    x, stream = labelled(rng.normal(size=(4, 1000, 400))), io.StringIO()
    cr.hdi(x)
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(workers, "_QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(workers, "_limit", 1)
    cr.hdi(x)
    assert "%|" in stream.getvalue() if shown else stream.getvalue() == ""


def test_ctrl_c_drops_the_remaining_work(monkeypatch):
    monkeypatch.setattr(workers, "_limit", 3)
    before, done, interrupted = threading.active_count(), [], threading.Event()

    def work(item):
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            signal.raise_signal(signal.SIGINT)
        interrupted.wait()
        threading.Event().wait(0.001)
        done.append(item)

    with pytest.raises(KeyboardInterrupt):
        workers.run_all(work, range(10_000), lambda: None)
    assert len(done) < 5_000
    assert threading.active_count() <= before
