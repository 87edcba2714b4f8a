"""On real backends: text has room and stays text, and files are saved whole."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from marks import drawn
from matplotlib.colors import to_hex
from matplotlib.text import Text
from scipy import stats
from support import AWKWARD, labelled, two_modes

import credibly as cr


def lettering(collection, monkeypatch):
    """Each text that is really drawn, with its box."""
    figure, found, draw = collection.viz["figure"].item(), {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = Text.get_window_extent(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return figure, found


def collisions(collection, monkeypatch):
    figure, boxes = lettering(collection, monkeypatch)
    assert len(boxes) > 3
    cut = [
        text
        for text, box in boxes.items()
        if not all(figure.bbox.contains(*c) for c in box.corners())
    ]
    pairs = itertools.combinations(boxes, 2)
    return cut + [(a, b) for a, b in pairs if boxes[a].padded(-0.5).overlaps(boxes[b].padded(-0.5))]


@pytest.fixture
def awkward(rng):
    return labelled(rng.normal(size=(4, 100, len(AWKWARD))), "t", k=AWKWARD)


@pytest.mark.parametrize("style", ["default", "arviz-variat"])
@pytest.mark.parametrize(
    "kind",
    ["posterior", "forest", "meta", "rope", "curve", "predictive", "coverage", "comparison"],
)
def test_no_text_overlaps_or_is_cut_off(kind, style, rng, forecasts, monkeypatch):
    noise = rng.normal(size=2000)
    data = {
        "a name that is far too long to stand on a single line above its panel": noise,
        "huge": 1e9 + 1e-3 * noise,
        "modes": labelled(np.sort(two_modes(rng, n=2000))),
        "spikes": np.where(rng.random(2000) < 0.5, rng.integers(4, size=2000), 1e-3 * noise),
    }
    usual = {"rope": (-0.1, 0.1), "ci_kind": "hdr"}
    plot = {
        "posterior": lambda: cr.plot_posterior(data, threshold=0.5, prior=data, **usual),
        "forest": lambda: cr.plot_forest({"one": data, "other": data}, threshold=0.5, **usual),
        "meta": lambda: cr.plot_forest(
            {"mu": noise, "theta": labelled(rng.normal(size=(1, 2000, 3)))},
            observed=[1, 2, 3],
            se=[1, 1, 2],
            pooled="mu",
            transform=np.exp,
            density=True,
            group_rows=True,
            sections={"All the studies that were found": "theta"},
        ),
        "rope": lambda: cr.plot_rope_curve(data, **usual),
        "curve": lambda: cr.plot_curve(forecasts[0], by="region", group="predictions"),
        "predictive": lambda: cr.plot_predictive(forecasts[0]),
        "coverage": lambda: cr.plot_coverage(forecasts[0], by="date"),
        "comparison": lambda: cr.plot_comparison(cr.beta_binomial(26, 40)),
    }[kind]
    import arviz_plots  # noqa: F401  (registers its styles)

    with plt.style.context(style):
        assert collisions(plot(), monkeypatch) == []


def test_a_journals_width_is_kept(posterior, monkeypatch):
    for figure in (
        cr.plot_forest(posterior, rope=(-0.1, 0.1), figsize=(7, 3.5)),
        cr.plot_posterior(posterior["effect"], rope=(-0.1, 0.1), figsize=(7, 3.5)),
    ):
        np.testing.assert_allclose(figure.viz["figure"].item().get_size_inches(), (7, 3.5))
        assert collisions(figure, monkeypatch) == []


def test_the_style_sets_the_colours():
    with plt.style.context(
        {"axes.prop_cycle": plt.cycler(color=["#123456"]), "figure.facecolor": "k"}
    ):
        figure = cr.plot_posterior(stats.norm())
    assert to_hex(drawn(figure, "density")[0].get_color()) == "#123456"
    assert to_hex(drawn(figure, "interval")[0].get_color()) == "#ffffff"


def test_labels_stay_text_in_matplotlib(awkward, monkeypatch):
    for figure, form in ((cr.plot_forest(awkward), "t[{}]"), (cr.plot_predictive(awkward), "{}")):
        texts = lettering(figure, monkeypatch)[1]
        literal = {text.get_text() for text in texts if not text.get_parse_math()}
        assert {form.format(label) for label in AWKWARD} <= literal
    asked = {"coords": {"k": "$x$"}, "math": True}
    title = drawn(cr.plot_posterior(awkward, labels={"t": r"$\tau$"}, **asked), "title")[0]
    assert (title.get_text(), title.get_parse_math()) == (r"$\tau$[\$x\$]", True)
    with pytest.raises(ValueError, match="cannot set the maths"):
        cr.plot_posterior(awkward, labels={"t": r"$\nosuch$"}, **asked)


def test_labels_stay_text_in_plotly(awkward):
    names = drawn(cr.plot_forest(awkward, backend="plotly"), "label")[0].text
    assert {"t[&lt;b&gt;]", "t[A&amp;E]", "t[&#36;x&#36;]"} <= set(names)
    figure = cr.plot_posterior(
        awkward[..., 4:5], labels={"t": "$t_1$"}, math=True, backend="plotly"
    )
    assert (
        figure.viz["figure"].item().layout.annotations[0].text == "<b>t<sub>1</sub>[&lt;b&gt;]</b>"
    )


def test_labels_stay_text_in_bokeh(rng):
    from bokeh.models import PlainText

    title = drawn(cr.plot_posterior({"$$x$$": rng.normal(size=200)}, backend="bokeh"), "title")[0]
    assert isinstance(title.text, PlainText)
    assert title.text.text == "$$x$$"


@pytest.mark.parametrize("backend", ["plotly", "bokeh"])
def test_every_plot_saves_as_a_page(backend, forecasts, tmp_path):
    law = stats.beta(16, 6)
    figures = {
        "undecided": cr.plot_posterior(law, rope=(0.45, 0.65), backend=backend),
        "In ROPE": cr.plot_forest(law, rope=(0.45, 0.65), backend=backend),
        "accept from": cr.plot_rope_curve(law, backend=backend),
        "north": cr.plot_predictive(forecasts[0], backend=backend),
        "optimistic": cr.plot_coverage(forecasts[0], backend=backend),
        "Wilson": cr.plot_comparison(cr.beta_binomial(26, 40), backend=backend),
    }
    for text, figure in figures.items():
        cr.save_figure(figure, tmp_path / "figure.html")
        assert text in (tmp_path / "figure.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match='backend="matplotlib"'):
        cr.save_figure(figure, tmp_path / "figure.pdf")


def test_files_are_saved_by_suffix_and_whole(tmp_path, monkeypatch):
    figure = cr.plot_posterior(stats.norm())
    for name, start in (("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")):
        cr.save_figure(figure, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    saved = (tmp_path / "a.pdf").read_bytes()
    assert b"/Type3" not in saved

    def fail(path, **_):
        path.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(figure.viz["figure"].item(), "savefig", fail)
    with pytest.raises(OSError, match="disk full"):
        cr.save_figure(figure, tmp_path / "a.pdf")
    with pytest.raises(ValueError, match=r"\.pdf"):
        cr.save_figure(figure, tmp_path / "a.docx")
    assert (tmp_path / "a.pdf").read_bytes() == saved
    assert len(list(tmp_path.iterdir())) == 3


ADDITIONS = {
    "title": lambda figure: figure.suptitle("A title\nof two lines", size=20),
    "y label": lambda figure: figure.axes[0].set_ylabel("density,\nper unit"),
    "x label": lambda figure: figure.axes[0].set_xlabel("effect,\nin points"),
    "large ticks": lambda figure: figure.axes[-1].tick_params(labelsize=24, labelrotation=90),
    "turned ticks": lambda figure: plt.setp(figure.axes[-1].get_xticklabels(), rotation=90),
    "panel title": lambda figure: figure.axes[-1].set_title("Mine\nin two lines"),
    "colour bar": lambda figure: figure.colorbar(plt.cm.ScalarMappable(), ax=figure.axes[-1]),
    "tight": lambda figure: figure.tight_layout(rect=(0, 0, 1, 0.95)),
    "smaller": lambda figure: figure.set_size_inches(6.5, 2.8),
}


@pytest.mark.parametrize("addition", ADDITIONS)
def test_room_is_made_for_what_the_user_adds(addition, rng, monkeypatch, tmp_path):
    draws = {name: rng.normal(1e5, size=500) for name in "abcd"}
    collection = cr.plot_posterior(draws, backend="matplotlib")
    cr.save_figure(collection, tmp_path / "before.png", dpi=30)
    figure = collection.viz["figure"].item()
    before = figure.axes[-1].get_position().bounds
    ADDITIONS[addition](figure)
    assert collisions(collection, monkeypatch) == []
    assert figure.axes[-1].get_position().bounds != before


def test_a_browser_gets_our_labels_for_large_numbers(rng):
    draws = rng.normal(1e5, 3, size=500)
    plotly = cr.plot_posterior(draws, backend="plotly").viz["figure"].item()
    bokeh = cr.plot_posterior(draws, backend="bokeh").viz["plot"]["x"].item()
    assert "100000" in plotly.layout.xaxis.ticktext
    assert bokeh.xaxis[0].major_label_overrides[100000] == "100000"


def test_the_users_own_margins_stay(rng):
    figure = cr.plot_posterior(rng.normal(size=500), backend="matplotlib").viz["figure"].item()
    figure.suptitle("A title")
    figure.subplots_adjust(left=0.3)
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().x0 == pytest.approx(0.3)
