"""Dask arrays, and files that are streamed."""

import dask
import numpy as np
import pytest
import xarray as xr
from support import labelled

import credibly as cr
from credibly.labelled import lazy, mapper, streaming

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


@pytest.mark.parametrize("stored", [None, (1, 25, 6, 40), (1, 50, 1, 7), (4, 100, 4, 3)])
def test_a_file_is_streamed_and_each_value_read_once(rng, tmp_path, stored, monkeypatch):
    x = labelled(rng.normal(size=(4, 100, 6, 40)))
    encoding = {"x": {"chunksizes": stored, "zlib": True}} if stored else None
    x.to_netcdf(tmp_path / "x.nc", engine="h5netcdf", encoding=encoding)
    for module in (streaming, mapper):
        monkeypatch.setattr(module, "SLAB_BYTES", 60_000)
    sizes, read = [], streaming._read
    monkeypatch.setattr(streaming, "_read", lambda s, v: sizes.append(v.size) or read(s, v))
    with xr.open_dataset(tmp_path / "x.nc") as opened:
        found = cr.summary(opened)
        assert not opened["x"].variable._in_memory
    assert sum(sizes) == x.size
    assert 8 * max(sizes) <= 120_000
    xr.testing.assert_allclose(found, cr.summary(x))
