"""`load` of plain tables and of RStan's files, and the keywords that all files take."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import credibly as cr
from credibly.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:Too few draws")


@pytest.fixture
def frame(rng):
    counters = {"chain": np.repeat([1, 2], 30), "draw": np.tile(np.arange(30), 2)}
    return pd.DataFrame(counters | {name: rng.normal(size=60) for name in ("mu", "Z[1,1]")})


def saved(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


@pytest.mark.parametrize(
    "save",
    [
        saved,
        lambda f: saved(f, lineterminator="\r\n"),
        lambda f: saved(f, lineterminator="\r"),
        lambda f: "\ufeff" + saved(f),
        lambda f: saved(f, sep="\t"),
        lambda f: saved(f, sep="\t", decimal=","),
        lambda f: saved(f, sep=";", decimal=","),
        lambda f: saved(f, sep=";"),
        lambda f: saved(f.rename(columns={"chain": "CHAIN", "draw": "Draw"})),
        lambda f: saved(f, quoting=csv.QUOTE_ALL),
        lambda f: saved(f, index=True),
        lambda f: saved(f, index=True, index_label=False, sep=" "),
        lambda f: "\n" + saved(f).replace("\n", "\n\n") + ",,,\n,\n",
        lambda f: saved(f, sep="\t").replace("\n", "\t\n"),
        lambda f: "# a model\n#\n" + saved(f),
        lambda f: "[ID: 123]\n" + saved(f, sep="\t"),
        lambda f: "#  " + saved(f, sep=" ").replace(" ", "    ").replace("\n", "\n  "),
        lambda f: saved(f).rstrip(),
    ],
)
def test_a_table_however_it_was_saved(frame, write, save):
    posterior = cr.load(write(save(frame))).posterior
    assert list(posterior.data_vars) == ["mu", "Z"]
    np.testing.assert_array_equal(posterior["mu"], frame["mu"].values.reshape(2, 30))
    np.testing.assert_array_equal(posterior["Z"].values.ravel(), frame["Z[1,1]"])


def test_packed_files_and_one_file_a_chain(frame, write, tmp_path):
    frame.to_parquet(tmp_path / "draws.parquet")
    for chain, own in frame.groupby("chain"):
        write(saved(own.drop(columns="chain"), sep="\t"), f"run{chain}.log")
        write(saved(own.assign(chain=1)), f"each{chain}.txt")
    write(gzip.compress(saved(frame).encode()), "draws.csv.gz")
    for name in ("draws.parquet", "draws.csv.gz", "run*.log", "each*.txt"):
        found = cr.load(tmp_path / name).posterior["mu"]
        np.testing.assert_array_equal(found, frame["mu"].values.reshape(2, 30))
    with pytest.raises(ValueError, match="different columns: only one has 'chain'"):
        cr.load([tmp_path / "run1.log", tmp_path / "each2.txt"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n0.5,1.5\n\n2.5\n1.5,2.5\n", "line 4 has 1 values for 2 columns"),
        ("a,b\n0.5,1.5\n2.5,oops\n1.5,2.5\n", "line 3: the column 'b'.*'oops'"),
        ("a;b\n0,5;1,5\n2,5;1.500\n", "line 3: the column 'b'.*'1.500'"),
        ("a,b\n0.5,1.5\n2.", "ends inside line 3"),
        ("a,b\n0,5,1,5\n", "line 2 has 4 values for 2 columns"),
        ("a,Z[1,1]\n0.5,1.5\n", "line 2 has 2 values for 3 columns"),
        ("Draws,\na,b\n0.5,1.5\n2.5,1.5\n", "line 2: the column 'Draws'"),
        ("0.5,1.5\n2.5,3.5\n", "no column names"),
        ("a,b\n−0.5,1\n−1.5,2\n0.5,3\n", "line 2: the column 'a'"),
        ("a,a\n1,2\n", "'a' twice"),
        ("chain,a\n", "no draws"),
        ("a,b\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_table_is_named_with_the_cause(write, text, cause):
    with pytest.raises(ValueError, match=f"draws.csv.*{cause}"):
        cr.load(write(text))


def test_a_long_file_with_a_column_of_draws_beside_it(write):
    text = "draw, variable, value, tau\n"
    text += "1, a, 0.5, 1\n1, b, 2, 1\n2, a, 1.5, 1e-04\n2, b, 3, 1e-04\n"
    posterior = cr.load(write(text)).posterior
    found = {name: array.values[0].tolist() for name, array in posterior.data_vars.items()}
    assert found == {"a": [0.5, 1.5], "b": [2, 3], "tau": [1, 1e-4]}


def rstan_text(frame, warmup, saved_warmup=True):
    settings = f"stan_version_major=2 iter={len(frame)} warmup={warmup} save_warmup=1 thin=1"
    lines = [f"# {s}" for s in f"{settings} max_treedepth=12 sampler_t=NUTS(diag_e)".split()]
    header, *rows = saved(frame).splitlines()
    lines += [header, *rows[: warmup if saved_warmup else 0], "# Adaptation terminated"]
    return "\n".join([*lines, *rows[warmup:], "# Elapsed Time: 0.1 seconds", ""])


@pytest.fixture
def stan(rng):
    """A normal mean with a standard normal prior, and its outcomes."""
    y = rng.normal(size=12)
    mu = rng.normal(y.sum() / 13, 13**-0.5, 1010)
    columns = {"lp__": -(mu**2), "stepsize__": 0.5, "mu": mu, "lprior": stats.norm.logpdf(mu)}
    columns |= {f"log_lik.{i + 1}": stats.norm.logpdf(y[i], mu) for i in range(12)}
    columns |= {f"y_rep.{i + 1}": rng.normal(mu) for i in range(12)}
    return pd.DataFrame(columns), y


@pytest.mark.parametrize("saved_warmup", [True, False])
def test_rstans_file(stan, write, saved_warmup):
    posterior = cr.load(write(rstan_text(stan[0], 10, saved_warmup))).posterior
    np.testing.assert_array_equal(posterior["mu"][0], stan[0]["mu"][10:])
    assert posterior.attrs["max_tree_depth"] == 12
    assert posterior.attrs["inference_algorithm"] == "NUTS"


def test_stans_variables_named_as_groups(stan, write):
    frame, y = stan
    path = write(rstan_text(frame, 10))
    with pytest.raises(ValueError, match='In Stan, .*log_prior="lprior"'):
        cr.sensitivity(cr.load(path), var_names="mu")
    trace = cr.load(
        path,
        log_likelihood="log_lik",
        log_prior="lprior",
        posterior_predictive="y_rep",
        observed_data={"y_rep": y},
    )
    assert list(trace.posterior.data_vars) == ["mu"]
    assert trace.log_likelihood["y_rep"].dims == trace.posterior_predictive["y_rep"].dims
    means = cr.sensitivity(trace, powers=(1, 2))["mean"].values.ravel()
    np.testing.assert_allclose(means, y.sum() / np.array([13, 14]), atol=0.03)
    assert cr.predictive_coverage(trace, loo=True).attrs["outcomes"] == "leave-one-out"


def test_a_diagnostic_file_is_refused(stan, write):
    frame = stan[0][["lp__", "stepsize__", "mu"]].assign(p_mu=0.5, g_mu=0.5)
    with pytest.raises(ValueError, match="diagnostic_file"):
        cr.load(write(rstan_text(frame, 10)))


def test_burn_in_of_a_stored_trace(posterior, tmp_path):
    posterior = posterior.assign_coords(draw=np.arange(1000))
    groups = dict.fromkeys(["posterior", "log_likelihood", "prior", "warmup_posterior"], posterior)
    groups["posterior_predictive"] = posterior.isel(draw=slice(None, None, 10))
    xr.DataTree.from_dict(groups).to_netcdf(tmp_path / "trace.nc")
    with cr.load(tmp_path / "trace.nc", burn_in=0.25) as trace:
        assert [node.sizes["draw"] for node in trace.children.values()] == [
            750,
            750,
            1000,
            1000,
            75,
        ]
        np.testing.assert_array_equal(trace.posterior["mu"], posterior["mu"][:, 250:])
        assert trace.posterior.attrs["burn_in"] == 250


def test_the_command_line_takes_the_keywords(frame, write, capsys):
    frame = frame.rename(columns={"chain": "run"}).assign(w=np.linspace(0.5, 2, 60))
    command = ["summary", str(write(saved(frame))), "--format", "tidy"]
    assert main([*command, "--chain", "none", "--weights", "v"]) == 1
    assert "Unknown column for --weights: 'v'" in capsys.readouterr().err
    assert main([*command, "--chain", "run", "--weights", "w", "--burn-in", "10%"]) == 0
    found, kept = pd.read_csv(io.StringIO(capsys.readouterr().out)), frame[frame["draw"] >= 3]
    assert found["mean"][0] == pytest.approx(np.average(kept["mu"], weights=kept["w"]))


def test_a_comma_that_could_mark_thousands_is_refused(tmp_path):
    path = tmp_path / "x.tsv"
    path.write_text("N\tk\n" + "1,130\t2\n987\t3\n1,045\t1\n" * 100)
    with pytest.raises(ValueError, match="1,130 could mark decimals or thousands"):
        cr.load(path)
    for text in ("N\tk\n1,130\t2\n0,987\t3\n", "sep=;\nN;k\n1,130;2\n0,987;3\n"):
        path.write_text(text)
        assert cr.load(path)["posterior"]["N"].values.ravel().tolist() == [1.13, 0.987]
