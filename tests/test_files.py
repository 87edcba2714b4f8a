"""`load`: netCDF, Zarr and CmdStan's CSV files."""

import re
import shutil

import dask
import numpy as np
import pytest
import xarray as xr

import credibly as cr

SAMPLER = ["lp__", "accept_stat__", "stepsize__", "treedepth__", "divergent__"]
MATRIX = [f"Z.{row}.{column}" for column in (1, 2, 3) for row in (1, 2)]
NUTS = {"method": "sample (Default)", "num_samples": 10, "num_warmup": 5, "save_warmup": 0}

pytestmark = pytest.mark.filterwarnings("ignore:::zarr")


def stan_text(columns, rows, **settings):
    """A file laid out as CmdStan's. Each cell is 100 times its row plus its column."""
    settings = {"stan_version_major": 2, "stan_version_minor": 36, "stan_version_patch": 0} | (
        NUTS | settings
    )
    lines = [f"#   {name} = {value}" for name, value in settings.items()]
    lines += [",".join(columns), "# Adaptation terminated", "# 0.5, 1.5"]
    lines += [",".join(str(100 * i + j) for j in range(len(columns))) for i in range(rows)]
    return "\n".join([*lines, "# ", "#  Elapsed Time: 0.1 seconds (Warm-up)", ""])


@pytest.fixture
def text():
    return stan_text([*SAMPLER, "mu", *MATRIX], 10)


def test_chains_arrays_and_sampler_columns(write, text):
    second = text.replace("\n0,1,2,3,4,5,", "\n0,1,2,3,0,-5,")
    trace = cr.load([write(text, "a.csv"), write(second, "b.csv")])
    assert list(trace.posterior.data_vars) == ["mu", "Z"]
    assert trace.posterior["mu"][:, :2].values.tolist() == [[5, 105], [-5, 105]]
    assert trace.posterior["Z"][0, 0].values.tolist() == [[6, 8, 10], [7, 9, 11]]
    assert trace.posterior["Z"].sel(chain=0, draw=1, Z_dim_0=2, Z_dim_1=1) == 107
    assert trace.sample_stats["diverging"].dtype == bool
    assert trace.sample_stats["diverging"][:, 0].values.tolist() == [True, False]
    assert {"lp", "acceptance_rate", "step_size", "tree_depth"} < set(trace.sample_stats)
    assert trace.posterior.attrs == {
        "inference_library": "cmdstan",
        "inference_library_version": "2.36.0",
        "tuning_steps": 5,
    }


def test_only_settings_that_all_chains_share_are_recorded(write, text):
    other = text.replace("num_warmup = 5", "num_warmup = 500")
    attrs = cr.load([write(text, "a.csv"), write(other, "b.csv")]).posterior.attrs
    assert attrs == {"inference_library": "cmdstan", "inference_library_version": "2.36.0"}


def test_files_of_other_runs_are_named(write, text):
    first, second = (write(f"# model = {name}\n{text}", f"{name}.csv") for name in ("flat", "wide"))
    with pytest.raises(ValueError, match=r"wide\.csv have different models: flat and wide"):
        cr.load([first, second])
    with pytest.raises(ValueError, match=r"table\.csv is a plain table"):
        cr.load([first, write("mu\n0.5\n1.5\n", "table.csv"), second])


@pytest.mark.parametrize(("saved", "thin", "warmup", "draws"), [(1, 1, 5, 10), ("true", 3, 2, 4)])
def test_saved_warmup_is_set_aside(write, saved, thin, warmup, draws):
    text = stan_text([*SAMPLER, "mu"], warmup + draws, save_warmup=saved, thin=thin)
    trace = cr.load(write(text))
    rows = 100 * np.arange(warmup + draws) + 5
    np.testing.assert_array_equal(trace.warmup_posterior["mu"][0], rows[:warmup])
    np.testing.assert_array_equal(trace.posterior["mu"][0], rows[warmup:])


@pytest.mark.parametrize(
    ("settings", "method", "first"),
    [
        ({"save_warmup": 1}, "fixed_param", 1),
        ({"method": "variational", "output_samples": 9}, "variational", 101),
        ({"method": "pathfinder"}, "pathfinder", 1),
        ({"method": "laplace", "draws": 10}, "laplace", 1),
    ],
)
def test_draws_that_are_not_mcmc(write, settings, method, first):
    posterior = cr.load(write(stan_text(["lp__", "mu"], 10, **settings))).posterior
    assert posterior.attrs["inference_method"] == method
    assert "tuning_steps" not in posterior.attrs
    assert posterior["mu"][0, [0, -1]].values.tolist() == [first, 901]


def test_tuples_and_complex_numbers_become_real_variables(write):
    columns = ["z.real", "z.imag", "w.1.real", "w.1.imag", "w.2.real", "w.2.imag"]
    columns += ["t.1:1", "t.1:2.1", "t.1:2.2", "t.2:1", "t.2:2.1", "t.2:2.2"]
    columns += ["p:1.real", "p:1.imag", "p:2:1", "p:2:2"]
    first = cr.load(write(stan_text(columns, 10))).posterior.isel(chain=0, draw=0)
    assert {name: array.values.tolist() for name, array in first.data_vars.items()} == {
        "z.real": 0,
        "z.imag": 1,
        "w.real": [2, 4],
        "w.imag": [3, 5],
        "t:1": [6, 9],
        "t:2": [[7, 8], [10, 11]],
        "p:1.real": 12,
        "p:1.imag": 13,
        "p:2:1": 14,
        "p:2:2": 15,
    }


def test_nan_and_inf(write, text):
    text = text.replace(",6,7,8,9,10,11\n", ",nan,-nan,inf,-inf,+inf,2.5e-030\n")
    found = cr.load(write(text)).posterior["Z"][0, 0].values.ravel("F")
    np.testing.assert_array_equal(found, [np.nan, np.nan, np.inf, -np.inf, np.inf, 2.5e-30])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text + "\n\n",
        lambda text: text + ",,,,,,,,,,,\r\n" * 2,
        lambda text: re.sub(r"(?m)^(#.*)$", r"\1,,,,", text),
        lambda text: text.rstrip(),
        lambda text: text.replace(",", ";"),
    ],
)
def test_a_file_saved_again_reads_the_same(write, text, resave):
    assert cr.load(write(resave(text), "AGAIN.CSV")).identical(cr.load(write(text)))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: text.index("500,")], "truncated: it has 5 of 10 rows"),
        (lambda text: text[: text.index("503,")], "truncated: it ends inside line 16"),
        (lambda text: text[: text.index("911") + 2], "truncated: it ends inside line 20"),
        (lambda text: text[:60], "truncated or empty"),
        (lambda text: "", "truncated or empty"),
        (lambda text: text.replace("503,", ""), "line 16 has 11 values for 12 columns"),
        (lambda text: text.replace("503,", "oops,"), "line 16.*'oops'"),
        (lambda text: text.replace("= 10", "= 8"), "10 rows, and its settings call for 8"),
        (lambda text: text.replace("num_samples", "other"), "setting.*num_samples"),
        (lambda text: text.replace("Z.1.1,Z.2.1", "Z.2.1,Z.1.1"), "out of order"),
        (lambda text: text.replace("Z.1.1", "Y"), "missing"),
        (lambda text: text.replace("= sample", "= optimize"), "'optimize', which gives no draws"),
        (lambda text: text.replace(",", "|"), "does not have Stan's column names"),
        (lambda text: text.replace("503,", ","), "line 16 has an empty cell"),
    ],
)
def test_a_bad_csv_is_named_with_the_cause(write, text, damage, cause):
    with pytest.raises(ValueError, match=f"draws.csv.*{cause}"):
        cr.load(write(damage(text)))


def test_chains_must_match(write, text):
    first = write(text, "a.csv")
    with pytest.raises(ValueError, match=r"a.csv and .*b.csv have different columns.*'mu', 'nu'"):
        cr.load([first, write(text.replace(",mu,", ",nu,"), "b.csv")])
    shorter = stan_text([*SAMPLER, "mu", *MATRIX], 7, num_samples=7)
    with pytest.raises(ValueError, match=r"b.csv have different numbers of draws: 10 and 7"):
        cr.load([first, write(shorter, "b.csv")])
    with pytest.raises(ValueError, match=r"a.csv is given twice"):
        cr.load([first, first])


def test_a_pattern_takes_chains_in_order(write, text, tmp_path):
    for chain in (10, 2, 1):
        write(text.replace("\n0,1,2,3,4,5,", f"\n0,1,2,3,4,{chain},"), f"out_{chain}.csv")
    trace = cr.load(tmp_path / "out_*.csv", chunks={})
    assert dask.is_dask_collection(trace.posterior["mu"])
    assert trace.posterior["mu"][:, 0].values.tolist() == [1, 2, 10]


@pytest.mark.parametrize("name", ["trace.nc", "TRACE.NC", "trace", "trace.zarr", "trace.zip"])
def test_stored_traces_open_lazily(posterior, tmp_path, name):
    tree, path = xr.DataTree.from_dict({"posterior": posterior}), tmp_path / name
    if path.suffix in (".zarr", ".zip"):
        tree.to_zarr(tmp_path / "trace.zarr", consolidated=False)
        shutil.make_archive(tmp_path / "trace", "zip", tmp_path / "trace.zarr")
        posterior = posterior[sorted(posterior)]
    else:
        tree.to_netcdf(path, engine="h5netcdf")
    with cr.load(path) as trace:
        xr.testing.assert_allclose(cr.summary(trace), cr.summary(posterior))
        assert not trace.posterior["b"].variable._in_memory
    with cr.load(str(path), chunks={}) as trace:
        assert dask.is_dask_collection(trace.posterior["b"])


def test_the_stores_that_samplers_write(posterior, tmp_path):
    def store(name, groups):
        xr.DataTree.from_dict(groups).to_zarr(tmp_path / name, consolidated=False)
        return tmp_path / name

    def pymc(written):
        return {
            "posterior": posterior,
            "warmup_posterior": posterior.isel(draw=slice(50)),
            "sample_stats": xr.Dataset({"sampler_0__diverging": posterior["tau"] > 2}),
            "_sampling_state": xr.Dataset({"draw_idx": ("chain", written), "tuning_steps": 50}),
        }

    trace = cr.load(store("done", pymc([1050] * 4)))
    assert trace.posterior.attrs == {"inference_library": "pymc", "tuning_steps": 50}
    np.testing.assert_array_equal(trace.sample_stats["diverging"], posterior["tau"] > 2)
    with pytest.raises(ValueError, match=r"killed is truncated.*300 of 1050 steps"):
        cr.load(store("killed", pymc([1050, 1050, 1050, 300])))
    root = xr.Dataset(attrs={"sampler": "nuts-rs", "sampler_settings": {"num_tune": 400}})
    trace = cr.load(store("nutpie", {"/": root, "posterior": posterior}))
    assert trace.posterior.attrs == {"inference_library": "nuts-rs", "tuning_steps": 400}


def test_other_files_are_named_with_the_cause(posterior, write, tmp_path):
    whole = tmp_path / "whole.nc"
    posterior.to_netcdf(whole, engine="h5netcdf")
    (tmp_path / "cut.nc").write_bytes(whole.read_bytes()[:50_000])
    for paths, error, message in [
        (tmp_path / "cut.nc", ValueError, "cut.nc cannot be read as netCDF.*truncated"),
        (write("hello", "notes.txt"), ValueError, "notes.txt holds no draws"),
        (write("hello", "text.nc"), ValueError, "text.nc is not a trace"),
        (write("hello", "text.zip"), ValueError, "text.zip cannot be read as Zarr"),
        (tmp_path, ValueError, "is a folder, but not a Zarr store"),
        ([whole, tmp_path / "cut.nc"], ValueError, "whole.nc cannot be joined"),
        (tmp_path / "none.nc", FileNotFoundError, "no file .*none.nc"),
        ([], ValueError, "empty"),
        (3, TypeError, "takes a path"),
    ]:
        with pytest.raises(error, match=message):
            cr.load(paths)
