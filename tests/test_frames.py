"""Tables of draws: their conventions, in the wide and the long form."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import credibly as cr

SCHOOLS = ["Choate", "NA", "01"]

pytestmark = pytest.mark.filterwarnings("ignore:Too few draws")


@pytest.fixture
def draws(rng):
    """Random walks, whose diagnostics show any change of order."""

    def walk(*shape):
        return rng.normal(size=(2, 60, *shape)).cumsum(axis=1) + 10 * rng.normal(size=shape)

    dims = ("chain", "draw")
    return xr.Dataset(
        {
            "mu": (dims, walk()),
            "theta": ((*dims, "school"), walk(3)),
            "Z": ((*dims, "k", "school"), walk(2, 3)),
        },
        {"chain": [0, 1], "draw": np.arange(60), "school": SCHOOLS, "k": [7, 3]},
    )


@pytest.fixture
def wide(draws):
    return draws[["mu"]].to_dataframe().reset_index()


def assert_same(found, expected):
    found, expected = cr.summary(found), cr.summary(expected)
    assert rows(found) == rows(expected)
    for name in ("mean", "ci_lower", "ess_bulk", "r_hat"):
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-12)


def rows(summary):
    return summary["parameter"].values.tolist()


def names(table, **keywords):
    return list(cr.from_table(table, **keywords).posterior.data_vars)


def test_xarrays_long_frame(draws):
    assert_same(draws.to_dataframe(["chain", "draw", "k", "school"]), draws)
    assert_same(draws.to_dataframe(["k", "school", "draw", "chain"]).reset_index(), draws)
    assert_same(draws["theta"].to_series(), draws["theta"])


def test_gather_draws_and_spread_draws(draws):
    spread = draws[["theta", "mu"]].assign_coords(school=[1, 2, 3]).rename(school="i")
    frame = spread.to_dataframe(["i", "chain", "draw"]).reset_index()
    frame = frame.rename(columns={"chain": ".chain", "draw": ".iteration"})
    frame[".draw"] = 60 * frame[".chain"] + frame[".iteration"]
    assert_same(frame, spread)
    keys = [".chain", ".iteration", ".draw"]
    gathered = pd.concat(
        [
            frame[["i", *keys]].assign(**{".variable": "theta", ".value": frame["theta"]}),
            frame[keys][:120].assign(**{".variable": "mu", ".value": frame["mu"]}),
        ]
    )
    assert_same(gathered, spread)
    without_chains = gathered.assign(**{".chain": np.nan, ".iteration": np.nan})
    np.testing.assert_allclose(cr.summary(without_chains)["mean"], cr.summary(spread)["mean"])


def test_predictions_beside_their_data(rng):
    data = {"x": [0.5, 1.5], "age": [30, 40], ".row": [1, 2]}
    frame = pd.DataFrame(data).merge(pd.DataFrame({".draw": range(100)}), how="cross")
    frame[".epred"] = rng.normal(size=200)
    assert rows(cr.summary(frame)) == [".epred[0.5]", ".epred[1.5]"]


def test_labels_that_do_not_cross_make_one_dim(draws):
    frame = draws["Z"].to_dataframe().reset_index()
    found = cr.summary(frame[(frame["k"] == 7) | (frame["school"] == "01")])
    assert rows(found) == ["Z[7, Choate]", "Z[7, NA]", "Z[7, 01]", "Z[3, 01]"]
    assert found["mean"][-1] == pytest.approx(draws["Z"][..., 1, 2].mean())


def test_discrete_draws_are_no_labels(draws):
    positive = (draws[["theta"]] > draws["theta"].median(["chain", "draw"])).astype(int)
    positive = positive.assign_coords(school=[1, 2, 3])
    frame = positive.to_dataframe().reset_index()
    assert_same(frame[["theta", "chain", "draw", "school"]], positive)


def test_a_missing_row_is_a_missing_draw(draws):
    found = cr.summary(draws["theta"].to_dataframe().reset_index()[:-1], skipna=True)
    assert found["mean"][2] == pytest.approx(draws["theta"][..., 2].values.ravel()[:-1].mean())


def test_repeats_that_nothing_explains_are_refused(draws, wide):
    pooled = draws["theta"].to_dataframe().reset_index().drop(columns="school")
    for frame in (pooled, wide.drop(columns="chain"), pd.concat([wide, wide[:1]])):
        with pytest.raises(ValueError, match="Several rows have .*draw 0.*chain=.*`dims`"):
            cr.summary(frame)
    assert_same(cr.from_table(wide.rename(columns={"chain": "run"}), chain="run"), wide)


def test_a_long_table_without_a_counter(draws):
    frame = draws["theta"].to_dataframe().reset_index().drop(columns="draw")
    with pytest.raises(ValueError, match="'school' repeats its labels.*dims='school'"):
        cr.summary(frame)
    assert_same(cr.from_table(frame, dims="school"), draws["theta"])
    melted = pd.DataFrame({"a": [1.0, 2, 6], "b": [4.0, 5, 9]}).melt()
    assert cr.from_table(melted).posterior["b"].values.tolist() == [4, 5, 9]


@pytest.mark.parametrize("variant", ["plain", "dates", "floats", "stacked", "weighted", "turned"])
def test_tidy_draws_read_back(draws, variant, tmp_path):
    data = {
        "plain": draws,
        "dates": draws.assign_coords(k=pd.to_datetime(["2024-03-01", "2024-01-01"])),
        "floats": draws.assign_coords(k=[2.0, 1.0], school=["02", "01", "10"]),
        "stacked": draws.stack(sample=("chain", "draw")),
        "weighted": draws.assign_coords(draw_weight=1 + draws["mu"] ** 2),
        "turned": draws.assign(Y=draws["Z"].transpose(..., "k") + 1).rename(k="iteration"),
    }[variant]
    frame = cr.tidy(data)
    frame.to_csv(tmp_path / "tidy.csv", index=False)
    assert_same(cr.load(tmp_path / "tidy.csv"), data)
    assert_same(frame, data)


def test_weights_by_convention(rng):
    x, w = rng.normal(size=200), rng.integers(1, 5, 200)
    cobaya = pd.DataFrame({"weight": w, "minuslogpost": x**2, "x": x, "chi2": x**2})
    for frame in (cobaya, pd.DataFrame({"x": x, ".log_weight": np.log(w) - 900})):
        found = cr.summary(frame)
        assert rows(found) == ["x"]
        assert found["mean"][0] == pytest.approx(np.average(x, weights=w))
    assert names(cobaya[["weight", "x"]]) == ["weight", "x"]
    named = cr.from_table(cobaya[["weight", "x"]], weights="weight")
    assert cr.summary(named)["mean"].item() == pytest.approx(np.average(x, weights=w))
    with pytest.raises(ValueError, match="not negative.*log_weights"):
        cr.from_table(cobaya, weights="x")


def test_stans_columns(wide):
    stats = {"lp__": -wide["mu"], "stepsize__": 0.3, "divergent__": wide["draw"] < 3}
    frame = wide.rename(columns={"chain": "chain__", "draw": "iter__"}).assign(
        **stats, draw__=np.arange(120), sigma_log__=wide["mu"]
    )
    trace = cr.from_table(frame)
    assert list(trace.posterior.data_vars) == ["mu", "sigma_log__"]
    assert list(trace.sample_stats.data_vars) == ["lp", "step_size", "diverging"]
    assert "6 divergences in 120 draws" in str(cr.table(frame))


def test_warmup_in_a_table_is_pointed_out(wide):
    frame = wide.assign(stepsize__=np.maximum(20 - wide["draw"], 0) + 0.5)
    with pytest.warns(cr.CrediblyWarning, match="first 20 draws.*burn_in"):
        cr.from_table(frame)
    assert cr.from_table(frame, burn_in=20).posterior.sizes["draw"] == 40


@pytest.mark.parametrize("name", ["Unnamed: 0", "Sample", "state", "Gen", "draw", "X", "index"])
def test_a_counter_must_count(name, rng):
    mu = rng.normal(size=200)
    assert names(pd.DataFrame({name: 1000 * np.arange(200), "mu": mu})) == ["mu"]
    for values in (rng.random(200), rng.poisson(30, 200), rng.integers(0, 2, 200)):
        assert names(pd.DataFrame({name: values, "mu": mu})) == [name, "mu"]


def test_a_name_alone_costs_no_parameter(rng):
    shares = pd.DataFrame(rng.dirichlet([5, 3, 2], 200), columns=["home", "draw", "away"])
    chains = np.repeat([0, 1], 100)
    for frame in (shares, shares.assign(chain=chains), shares.assign(chain=chains)[5:]):
        np.testing.assert_allclose(cr.summary(frame)["mean"], frame[list(shares)].mean())
    odd = shares.set_axis(["chain", "sample", "mg/L"], axis=1)
    np.testing.assert_allclose(cr.summary(odd)["ess_bulk"], cr.summary(shares)["ess_bulk"])
    assert rows(cr.summary(odd)) == list(odd)


def test_chains_that_may_be_a_parameter(rng):
    frame = pd.DataFrame({"chain": rng.poisson(3, 100), "mu": rng.normal(size=100)})
    with pytest.raises(ValueError, match="chain='chain'.*chain=False"):
        cr.summary(frame)
    assert names(frame, chain=False) == ["chain", "mu"]


@pytest.mark.parametrize(
    "renamed",
    [{}, {"draw": "iteration"}, {"chain": "Replicate_ID", "draw": "Iteration"}, {"draw": "STATE"}],
)
def test_shuffled_rows_are_ordered(draws, wide, renamed):
    shuffled = wide.sample(frac=1, random_state=1)
    assert_same(shuffled.rename(columns=renamed), draws["mu"])
    alone = shuffled[shuffled["chain"] == 0].drop(columns="chain")
    assert_same(alone.rename(columns=renamed), draws["mu"][0])


def test_indexed_columns_are_one_variable(rng):
    columns = ["b[1]", "b[10]", "b[2]", "Z[1,1]", "Z[2,1]", "Z[1,2]", "Z[2,2]", "r[A,Intercept]"]
    frame = pd.DataFrame(rng.normal(size=(50, 11)), columns=[*columns, "s.1", "s.2", "m [kg]"])
    posterior = cr.from_table(frame).posterior
    assert list(posterior.data_vars) == ["b", "Z", "r", "s.1", "s.2", "m [kg]"]
    assert rows(cr.summary(frame, var_names="b")) == ["b[1]", "b[2]", "b[10]"]
    np.testing.assert_array_equal(posterior["b"].sel(b_dim_0=10), frame["b[10]"])
    np.testing.assert_array_equal(posterior["Z"].sel(Z_dim_0=2, Z_dim_1=1), frame["Z[2,1]"])
    assert rows(cr.summary(frame.assign(lp__=0.0), var_names="s")) == ["s[1]", "s[2]"]
    with pytest.raises(ValueError, match="is a row of the variable 'b'"):
        cr.summary(frame, var_names="b[1]")


def test_arviz_names_columns_by_tuples(wide):
    columns = {("posterior", "t[0]", "Choate"): wide["mu"], ("sample_stats", "lp"): wide["mu"]}
    frame = pd.DataFrame({"chain": wide["chain"], "draw": wide["draw"], **columns})
    for table in (frame, frame.rename(columns=str)):
        assert rows(cr.summary(table)) == ["t[Choate]"]
        assert list(cr.from_table(table).sample_stats.data_vars) == ["lp"]


def test_other_libraries_and_no_rows(draws):
    frame = cr.tidy(draws)
    for table in (pl.from_pandas(frame), pl.from_pandas(frame).lazy(), pa.table(frame)):
        assert_same(table, draws)
    with pytest.raises(ValueError, match="no draws"):
        cr.summary(pd.DataFrame({"chain": [], "mu": []}))


def test_arrays_with_their_axes_named(draws):
    arrays = {name: draws[name].values for name in ("mu", "theta")}
    expected = cr.summary(draws[["mu", "theta"]])
    by_chain = cr.summary(arrays, dim=("chain", "draw"))
    assert rows(by_chain) == ["mu", "theta[0]", "theta[1]", "theta[2]"]
    np.testing.assert_allclose(by_chain["r_hat"], expected["r_hat"])
    flat = {name: values.reshape(120, *values.shape[2:]) for name, values in arrays.items()}
    np.testing.assert_allclose(cr.summary(flat, dim="draw")["mean"], expected["mean"])
    assert cr.from_table(flat, dim="draw", burn_in=20).posterior["theta"].shape == (100, 3)
    for call in (cr.summary, cr.from_table):
        with pytest.raises(ValueError, match='which axes are draws.*dim="draw"'):
            call(arrays)


@pytest.mark.parametrize("burn_in", [1, 7, 0.29])
def test_burn_in_counts_the_steps_of_each_chain(rng, burn_in, tmp_path):
    frame = pd.DataFrame(
        {"chain": np.repeat([0, 1], 40), "n": rng.integers(1, 6, 80), "x": rng.normal(size=80)}
    )
    chains = [np.repeat(own["x"].values, own["n"]) for _, own in frame.groupby("chain")]
    dropped = [burn_in if burn_in >= 1 else len(own) * 29 // 100 for own in chains]
    expected = np.concatenate([own[n:] for own, n in zip(chains, dropped, strict=True)])
    trace = cr.from_table(frame, weights="n", burn_in=burn_in)
    x, counts = (trace.posterior[name].values.ravel() for name in ("x", "draw_weight"))
    np.testing.assert_array_equal(np.repeat(x, counts.astype(int)), expected)
    assert set(np.ravel(trace.posterior.attrs["burn_in"])) == set(dropped)
    trace.to_netcdf(tmp_path / "trace.nc")
    assert_same(cr.load(tmp_path / "trace.nc"), trace)


@pytest.mark.parametrize("burn_in", [-1, 1.5, np.nan, "10", True, 60])
def test_a_bad_burn_in(wide, burn_in):
    with pytest.raises(ValueError, match="`burn_in`"):
        cr.from_table(wide, burn_in=burn_in)


def test_the_callers_frame_is_left_alone(wide):
    before = wide.copy()
    cr.from_table(wide).posterior["mu"].values[:] = 0
    pd.testing.assert_frame_equal(wide, before)
