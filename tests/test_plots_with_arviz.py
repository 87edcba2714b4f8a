"""ArviZ's compositions, judged by what each backend really holds in each panel."""

from typing import NamedTuple

import arviz_plots as azp
import numpy as np
import pytest
import xarray as xr
from matplotlib.colors import to_hex
from scipy import stats
from support import AWKWARD, as_trace, labelled

import credibly as cr

SCHOOLS = ["Choate", "Deerfield"]
backends = pytest.mark.parametrize("backend", ["matplotlib", "plotly", "bokeh"])
PLOTS = {
    "posterior": (cr.plot_posterior, {"var_names": ["mu", "theta"]}),
    "rope_curve": (cr.plot_rope_curve, {"var_names": ["mu", "theta"]}),
    "predictive": (cr.plot_predictive, {}),
    "curve": (cr.plot_curve, {"group": "posterior_predictive"}),
}
plots = pytest.mark.parametrize("kind", list(PLOTS))


@pytest.fixture
def fit(rng):
    """In both groups, `mu` has one panel and `theta` one for each school."""
    noise, week = rng.normal(size=(2, 200, 2, 4)), [1.0, 2.0, 4.0, 8.0]
    theta = labelled(noise + np.array([[10], [20]]), school=SCHOOLS, week=week)
    weekly = xr.Dataset({"mu": theta.isel(school=0, drop=True) - 6, "theta": theta})
    return as_trace(posterior=weekly.isel(week=0, drop=True), posterior_predictive=weekly)


@pytest.fixture
def _arviz_can_combine(fit):
    try:
        azp.combine_plots(fit, [(azp.plot_dist, {})], var_names="mu", backend="none")
    except TypeError:
        pytest.skip("arviz-plots 0.8 cannot combine even its own plots under a newer xarray")


class Panel(NamedTuple):
    lines: list  # Of x, y and colour.
    verticals: list
    spans: list
    texts: list

    def color_of(self, x, y=None):
        (color,) = {
            color
            for across, up, color in self.lines
            if len(across) == len(x)
            and np.allclose(across, x)
            and (y is None or np.allclose(up, y))
        }
        return color


def contents(target, backend):
    if backend == "matplotlib":
        upright = [a for a in target.lines if a.get_transform() == target.get_xaxis_transform()]
        return Panel(
            [(a.get_xdata(), a.get_ydata(), to_hex(a.get_color())) for a in target.lines],
            [a.get_xdata()[0] for a in upright],
            [(a.get_x(), a.get_x() + a.get_width()) for a in target.patches],
            [a.get_text() for a in (*target.texts, target.title)],
        )
    if backend == "plotly":
        traces = list(target.select_traces())
        axis = target.get_subplot().xaxis.plotly_name.replace("axis", "")
        shapes = [shape for shape in target.figure.layout.shapes if shape.xref == axis]
        notes = [a.text for a in target.figure.layout.annotations if a.xref == f"{axis} domain"]
        return Panel(
            [(t.x, t.y, t.line.color) for t in traces if t.mode == "lines" and t.line.width != 0],
            [shape.x0 for shape in shapes if shape.type == "line"],
            [(shape.x0, shape.x1) for shape in shapes if shape.type == "rect"],
            notes + [str(text) for t in traces if t.mode == "text" for text in t.text],
        )
    glyphs = [(type(r.glyph).__name__, r.glyph, r.data_source.data) for r in target.renderers]
    titles = [a.text for a in (*target.above, target.title) if hasattr(a, "text")]
    return Panel(
        [(d["x"], d["y"], g.line_color) for name, g, d in glyphs if name == "Line" and "x" in d],
        [a.location for a in target.center if type(a).__name__ == "Span"],
        [(a.left, a.right) for a in target.center if type(a).__name__ == "BoxAnnotation"],
        [getattr(text, "text", text) for text in titles]
        + [str(text) for name, _, d in glyphs if name == "Text" for text in d["text"]],
    )


def three_panels(collection, **more):
    cells = [("mu", {}), *(("theta", {"school": school}) for school in SCHOOLS)]
    targets = [collection.get_target(name, labels | more) for name, labels in cells]
    return [contents(target, collection.backend) for target in targets]


def plotted(kind, fit, **keywords):
    plot, own = PLOTS[kind]
    return plot(fit, **own, **keywords)


def main_lines(kind, fit):
    """For each of the three panels, a line that only it can hold, from NumPy."""
    group = "posterior" if kind in ("posterior", "rope_curve") else "posterior_predictive"
    draws = [fit[group]["mu"], *(fit[group]["theta"].sel(school=school) for school in SCHOOLS)]
    if kind == "posterior":
        return [(cr.hdi(own).values, None) for own in draws]
    if kind == "rope_curve":
        curves = [cr.rope_curve(own).isel(parameter=0) for own in draws]
        return [(own["half_width"].values, own["p_rope"].values) for own in curves]
    return [(own["week"].values, np.median(own, axis=(0, 1))) for own in draws]


@backends
@plots
def test_lines_bands_and_mapped_functions_reach_their_panels(kind, backend, fit):
    figure = plotted(kind, fit, backend=backend)
    group = "posterior" if kind in ("posterior", "rope_curve") else "posterior_predictive"
    np.testing.assert_array_equal(figure.data["theta"], fit[group]["theta"])
    azp.add_lines(figure, {"mu": 5})
    azp.add_bands(figure, {"theta": [(1.5, 2.5)]})

    def mark_the_mean(draws, target):
        return azp.visuals.line_x(
            xr.DataArray([draws.mean().item()] * 2), target, y=0, color="#123456"
        )

    figure.map(mark_the_mean, "mean")
    panels = three_panels(figure)
    assert [panel.verticals for panel in panels] == [[5], [], []]
    assert [panel.spans for panel in panels] == [[], [(1.5, 2.5)], [(1.5, 2.5)]]
    means = [fit[group]["mu"].mean(), *fit[group]["theta"].groupby("school").mean(...)]
    for panel, mean, line in zip(panels, means, main_lines(kind, fit), strict=True):
        assert panel.color_of([mean] * 2)
        assert panel.color_of(*line)


def legend_of(collection):
    (legend,) = (own.item() for own in collection.viz["legend"].data_vars.values())
    if collection.backend == "matplotlib":
        pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
        return {text.get_text(): to_hex(handle.get_color()) for text, handle in pairs}
    if collection.backend == "plotly":
        traces = collection.viz["figure"].item().data
        return {t.name: t.line.color for t in traces if t.showlegend and t.legend == "legend"}
    return {item.label.value: item.renderers[0].glyph.line_color for item in legend.items}


@backends
@plots
def test_a_legend_names_the_colours_that_are_drawn(kind, backend, fit):
    colors = ["#112233", "#aa0000"]
    figure = plotted(kind, fit, backend=backend, aes={"color": ["__variable__"]}, color=colors)
    figure.add_legend("__variable__")
    assert legend_of(figure) == {"mu": colors[0], "theta": colors[1]}
    lines = main_lines(kind, fit)
    if kind == "posterior":
        shapes = cr.density(fit, var_names=["mu", "theta"])
        lines = list(zip(shapes["x"].values, shapes["density"].values, strict=True))
    found = [panel.color_of(*line) for panel, line in zip(three_panels(figure), lines, strict=True)]
    assert found == [colors[0], colors[1], colors[1]]


@backends
@pytest.mark.parametrize("stacked", [False, True])
def test_the_groups_of_a_curve_take_a_legend_and_lines(backend, stacked, fit):
    draws = fit["posterior_predictive"]["theta"]
    rows = draws.stack(row=["school", "week"]).reset_index("row") if stacked else draws
    figure = cr.plot_curve(rows, x="week", by="school", backend=backend)
    figure.add_legend("school")
    azp.add_lines(figure, 3)
    panel = contents(figure.get_target("theta", {}), backend)
    medians = np.median(draws, axis=(0, 1))
    drawn = {s: panel.color_of(draws["week"], m) for s, m in zip(SCHOOLS, medians, strict=True)}
    assert legend_of(figure) == drawn
    assert len(set(drawn.values())) == 2
    assert panel.verticals == [3]


@backends
@pytest.mark.usefixtures("_arviz_can_combine")
@pytest.mark.parametrize("kinds", [("posterior", "rope_curve"), ("predictive", "curve")])
def test_plots_combine(kinds, backend, fit):
    shared = {"var_names": ["mu", "theta"]}
    if "curve" in kinds:
        shared |= {"group": "posterior_predictive", "rows": ["__variable__", "school"]}
    own = {"posterior": {"rope": {"theta[Choate]": (9, 10)}}, "curve": {"visuals": {"band": False}}}
    parts = [(PLOTS[kind][0], own.get(kind, {})) for kind in kinds]
    figure = azp.combine_plots(fit, parts, plot_names=list(kinds), backend=backend, **shared)
    for kind in kinds:
        panels = three_panels(figure, column=kind)
        for panel, line in zip(panels, main_lines(kind, fit), strict=True):
            assert panel.color_of(*line)
        assert "Deerfield" in " ".join(panels[2].texts)
        if kind == "posterior":
            assert ["ROPE [9, 10]" in " ".join(p.texts) for p in panels] == [False, True, False]


@pytest.mark.usefixtures("_arviz_can_combine")
def test_ours_combine_with_arvizs_own_and_a_curve_names_its_dim(fit):
    parts = [(azp.plot_dist, {}), (cr.plot_posterior, {})]
    figure = azp.combine_plots(fit, parts, plot_names=["theirs", "ours"], backend="matplotlib")
    assert three_panels(figure, column="ours")[1].color_of(*main_lines("posterior", fit)[1])
    weekly = as_trace(posterior=fit["posterior_predictive"])
    asked = {"sample_dims": ["chain", "draw", "week"], "backend": "matplotlib"}
    figure = azp.combine_plots(weekly, [(cr.plot_curve, {})], plot_names=["ours"], **asked)
    assert three_panels(figure, column="ours")[2].color_of(*main_lines("curve", fit)[2])


@backends
@pytest.mark.usefixtures("_arviz_can_combine")
def test_categories_keep_their_names_when_combined(backend, fit):
    parts = [(cr.plot_predictive, {"x": "school"})]
    asked = {"group": "posterior_predictive", "var_names": ["theta"], "coords": {"week": [2.0]}}
    figure = azp.combine_plots(fit, parts, plot_names=["ours"], backend=backend, **asked)
    assert set(SCHOOLS) <= set(contents(figure.get_target("theta", {}), backend).texts)


@backends
@plots
def test_a_given_collection_is_drawn_on(kind, backend, fit):
    data = plotted(kind, fit, backend="none").data.sel(school=SCHOOLS[::-1])
    host = azp.PlotCollection.wrap(data, cols=["__variable__", "school"], backend=backend)
    assert plotted(kind, fit, plot_collection=host) is host
    for panel, line in zip(three_panels(host), main_lines(kind, fit), strict=True):
        assert panel.color_of(*line)
    assert "Choate" in " ".join(three_panels(host)[1].texts)


def test_facets_that_share_a_panel_take_its_colours_and_keep_their_doubts(fit):
    draws = fit["posterior"]["theta"] + xr.DataArray([[0, 0], [0, 9]], dims=("chain", "school"))
    colors = {"aes": {"color": ["school"]}, "color": ["#112233", "#aa0000"]}
    host = azp.PlotCollection.wrap(draws.to_dataset(name="theta"), ["__variable__"], **colors)
    cr.plot_posterior(draws.rename("theta"), plot_collection=host)
    curves = host.viz["density"]["theta"]
    assert [to_hex(curves.sel(school=s).item().get_color()) for s in SCHOOLS] == colors["color"]
    target = host.get_target("theta", {})
    assert target.get_title() == "theta"
    assert "not converged, multimodal: theta[Deerfield]" in target.texts[0].get_text().replace(
        "\n", " "
    )
    assert target.get_xlim()[0] < 8 < 31 < target.get_xlim()[1]


def test_arvizs_density_lies_on_ours_and_the_axis_gives_way(fit):
    figure = cr.plot_posterior(fit, var_names="mu")
    azp.plot_dist(fit, var_names="mu", plot_collection=figure, kind="kde", visuals={"title": False})
    ours, theirs = (figure.get_viz(role, "mu").get_ydata().max() for role in ("density", "dist"))
    assert ours == pytest.approx(theirs, rel=0.15)
    azp.add_lines(figure, {"mu": 50})
    assert figure.get_target("mu", {}).get_xlim()[1] > 50


def test_a_collection_that_does_not_fit_is_refused(fit):
    host = cr.plot_posterior(fit, var_names="mu", dim="draw", backend="none")
    with pytest.raises(ValueError, match=r"no panel for theta\[Choate\]"):
        cr.plot_posterior(fit, var_names="theta", plot_collection=host)
    with pytest.raises(ValueError, match="several panels for mu, along 'chain'"):
        cr.plot_posterior(fit, var_names="mu", plot_collection=host)
    with pytest.raises(ValueError, match="drawn by none"):
        cr.plot_posterior(fit, plot_collection=host, backend="bokeh")
    with pytest.raises(TypeError, match="leave `figsize` out"):
        cr.plot_posterior(fit, plot_collection=host, figsize=(7, 3))


@backends
def test_visuals_hide_and_restyle(backend, fit):
    visuals = {
        "interval": {"color": "#123456", "width": 5},
        "density": False,
        "rope": False,
        "caption": False,
        "title": {"text": "Mean", "color": "#aa0000", "size": 20},
    }
    figure = cr.plot_posterior(fit, var_names="mu", visuals=visuals, backend=backend)
    panel = contents(figure.get_target("mu", {}), backend)
    assert len(panel.lines) == 1
    assert panel.color_of(*main_lines("posterior", fit)[0]) == "#123456"
    assert [text for text in panel.texts if text] in (["Mean"], ["<b>Mean</b>"])
    assert not {"density", "caption"} & set(figure.viz.children)
    with pytest.raises(ValueError, match="Did you mean 'density'"):
        cr.plot_posterior(fit, visuals={"densty": False}, backend="none")


def test_any_variable_and_label_can_be_a_facet(rng):
    noise = rng.normal(size=(2, 100, len(AWKWARD)))
    pairs = labelled(noise[..., :4].reshape(2, 100, 2, 2), a=[1, 2], b=["u", "v"])
    data = {
        "mg/L": labelled(noise[..., :2], k=["x", "y"]),
        "t": labelled(noise, k=AWKWARD),
        "short": noise[0, :, 0],
        "law": stats.norm([1, 7]),
        "pair": pairs.stack(both=["a", "b"]),
    }
    figure = cr.plot_posterior(data, backend="none")
    found = {}

    def record(draws, target, var_name, sel, isel):
        (median,) = (a["x"] for a in target if a["function"] == "scatter")
        found[var_name, *sel.values()] = median.item() - np.median(draws)

    figure.map(record, subset_info=True, store_artist=False)
    assert len(found) == 2 + len(AWKWARD) + 1 + 2 + 4
    assert {("mg∕L", "y"), ("pair", "2, u"), ("t", AWKWARD[0])} <= set(found)
    np.testing.assert_allclose(list(found.values()), 0, atol=0.005)


def test_the_data_is_on_the_scale_that_is_drawn_and_chains_are_facets(fit):
    figure = cr.plot_posterior(fit, transform={"mu": np.exp}, dim="draw", backend="none")
    np.testing.assert_allclose(figure.data["mu"], np.exp(fit["posterior"]["mu"]))
    own = {"school": "Deerfield", "chain": 0}
    median = figure.get_viz("median", "theta", own)["x"]
    assert median == pytest.approx(np.median(fit["posterior"]["theta"].sel(own)))
    assert figure.get_viz("title", "mu", chain=1)["string"] == "exp(mu), chain 1"


@backends
def test_lines_on_a_forest_stay_out_of_its_text(backend, fit):
    figure = cr.plot_forest(fit, backend=backend)
    figure.coords = {"panel": "forest"}
    azp.add_lines(figure, 7)
    figure.coords = None
    targets = figure.viz["plot"].values
    assert [contents(target, backend).verticals for target in targets] == [[], [7], []]
