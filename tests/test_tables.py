"""Digits, layout, and labels that stay text in every format."""

import csv
import html
import io
import re
import shutil
import subprocess

import docx
import numpy as np
import pytest
import typst
import xarray as xr
from arviz_base.labels import DimCoordLabeller, MapLabeller
from markdown_it import MarkdownIt
from scipy import stats
from support import AWKWARD, cells, chains, labelled, two_modes

import credibly as cr
from credibly.tables import table as table_module

LABELS = [*AWKWARD, "a--b", '"q"', "~^", "β ≥ 1", "&amp;", "[a](b)", "@x"]


@pytest.fixture
def awkward(rng):
    """The labels as coordinates, and as names that start a row."""
    draws = {name: labelled(rng.normal(size=4000)) for name in LABELS}
    data = xr.Dataset(draws | {"x": labelled(rng.normal(size=(4, 1000, len(LABELS))), k=LABELS)})
    return cr.table(data, rope=(-0.1, 0.1), caption="50% of A&E_1 <b>", label="tab:one")


EXPECTED = LABELS + [f"x[{label}]" for label in LABELS]


def test_the_default_reads_like_a_papers(trace, posterior):
    table = cr.table(trace, rope={"effect": (-0.1, 0.1)})
    frame = table.to_pandas()
    headers = [
        "Parameter",
        "Median",
        "95% HDI",
        "pd",
        "% in ROPE",
        "Decision",
        "ESS",
        "R-hat",
        "Notes",
    ]
    assert list(frame) == headers
    lower, upper = cr.hdi(posterior["mu"]).values
    assert frame["95% HDI"][0] == f"[{lower:.2f}, {upper:.2f}]"
    text = " ".join(str(table).split())
    assert f"[−{-lower:.2f}, {upper:.2f}]" in text
    assert "practical equivalence, [−0.1, 0.1]" in text
    assert "one-sided prior: the prior already" in text


@pytest.mark.parametrize(
    ("centre", "sd", "interval"),
    [
        (1.03, 0.01, "[1.010, 1.050]"),
        (1987, 3, "[1981.1, 1992.9]"),
        (1234.5678, 0.001, "[1234.5658, 1234.5698]"),
        (1e-7, 1e-8, "[0.80e-7, 1.20e-7]"),
        (5e9, 1e8, "[4.80e9, 5.20e9]"),
        (1e9, 1e-3, "[999999999.9980, 1000000000.0020]"),
    ],
)
def test_digits_follow_the_width(centre, sd, interval):
    assert cells(stats.norm(centre, sd))["95% HDI"] == interval


def test_a_variable_has_even_digits():
    assert cr.table(stats.norm(5, [4, 6])).to_pandas()["Median"].tolist() == ["5.0", "5.0"]


def test_a_limit_shows_its_side():
    z = stats.norm.ppf(0.975)
    assert cells(stats.norm(0.2 * z - 0.0004, 0.2))["95% HDI"] == "[-0.0004, 0.78]"
    assert cells(stats.norm(0.2 * z - 4e-9, 0.2), digits=1)["95% HDI"] == "[-4e-9, 0.8]"
    assert cells(stats.norm(0.2 * z + 0.1003, 0.2), rope=(0, 0.1))["95% HDI"] == "[0.1003, 0.88]"
    assert cells(stats.norm(-0.001, 0.2))["Median"] == "0.00"


@pytest.mark.parametrize(("n", "shown"), [(4000, ">0.999"), (200, ">0.99")])
def test_certainty_is_never_claimed(rng, n, shown):
    assert cells(rng.normal(9, 1, n))["pd"] == shown


def test_r_hat_and_levels(rng):
    found = cr.summary(rng.normal(size=4000), [0.995, 0.975, 0.58])
    found["r_hat"][:] = 1.047
    shown = cells(found)
    assert shown["R-hat"] == "1.05"
    assert [name for name in shown if "HDI" in name] == ["99.5% HDI", "97.5% HDI", "58% HDI"]


def test_every_kind_of_row(rng):
    data = {
        "two": two_modes(rng),
        "count": rng.poisson(3, 4000),
        "fixed": np.full(4000, 3.0),
        "stuck": labelled(chains(rng) + np.arange(4)[:, None]),
        "open": np.where(rng.random(4000) < 0.1, np.inf, rng.normal(size=4000)),
        "nan": np.full(4000, np.nan),
    }
    with pytest.warns(cr.CrediblyWarning):
        table = cr.table(data, ci_kind="hdr", rope=(-0.1, 0.1))
    frame = table.to_pandas().set_index("Parameter")
    assert frame["95% HDR"]["two"].count("∪") == 1
    assert frame["95% HDR"][["count", "fixed", "nan"]].tolist() == ["[0, 6]", "[3, 3]", ""]
    assert frame["Decision"]["nan"] == "unavailable"
    for format in ("text", "latex", "markdown", "html", "typst", "csv"):
        assert "not converged" in table.render(format)


def test_decimal_points_line_up():
    laws = {"a": stats.norm(-123.4, 30), "b": stats.norm(1, 0.001), "c": stats.norm(12, 1)}
    lines = str(cr.table(laws)).splitlines()[3:6]
    assert len({tuple(m.start() for m in re.finditer(r"\.", line))[:2] for line in lines[1:]}) == 1
    assert lines[0].index("−123") + 4 == lines[1].index(".")


def test_columns_names_digits_and_groups(trace):
    found = cr.summary(trace, var_names=["mu", "effect"], rope=(0, 1))
    table = cr.table(
        found,
        columns=["decision", "mean", "interval"],
        labels={"mu": r"$\mu_0$", "effect": "Effect", "effect[Boston]": "Effect[US $]"},
        math=True,
        digits={"mu": 4},
        group_rows=True,
    )
    frame = table.to_pandas()
    assert list(frame) == ["Parameter", "Decision", "Mean", "95% HDI"]
    assert frame["Parameter"][:3].tolist() == ["μ_0", "Effect[US $]", "Effect[A&E Leeds]"]
    assert frame["Mean"][0] == f"{found['mean'][0]:.4f}"
    assert r"$\mu_0$ &" in table.to_latex()
    assert r"\quad US \$ &" in table.to_latex()
    assert "μ<sub>0</sub>" in table.to_html()
    assert "\nEffect\n  US $" in str(table)


def test_arviz_labellers_on_a_filtered_summary(trace):
    found = cr.summary(trace, rope=(-0.1, 0.1))
    found = found.where(found["decision"] == "reject", drop=True)
    assert cells(found, labeller=DimCoordLabeller())["Parameter"] == "effect[site: Ōsaka]"
    renaming = MapLabeller({"effect": "$e$"}, coord_map={"site": {"Ōsaka": "Japan"}})
    assert cells(found, labeller=renaming)["Parameter"] == "$e$[Japan]"
    assert cells(found, labeller=renaming, math=True)["Parameter"] == "e[Japan]"
    assert cr.table(found.isel(parameter=[])).to_pandas().empty


def test_labels_from_the_data_are_never_maths(rng):
    data = labelled(rng.normal(size=(4, 100, 1)), k=["$5 to $9"])
    for labeller in (None, DimCoordLabeller()):
        table = cr.table(data, labels={"x": r"$\beta$"}, labeller=labeller, math=True)
        assert re.search(r"\$\\beta\$\[(k: )?\\\$5 to \\\$9\]", table.to_latex())


def test_models_side_by_side(posterior):
    fits = {"small": posterior[["mu"]] + 1, "large": posterior[["effect", "mu"]]}
    frame = cr.table(fits, rope={"effect": (-0.1, 0.1)}).to_pandas()
    assert frame["Parameter"][:2].tolist() == ["mu", "effect[Boston]"]
    assert float(frame["small: Median"][0]) == pytest.approx(float(frame["large: Median"][0]) + 1)
    assert (frame["small: Median"][1], frame["large: Decision"][1]) == ("", "accept")


def test_many_ropes_get_a_column(trace):
    ends = xr.DataArray([0.1, 0.2, 0.3], dims="site")
    assert cells(trace, var_names="effect", rope=(-ends, ends))["ROPE"] == "[-0.1, 0.1]"


def test_a_huge_table_shows_its_ends():
    table = cr.table(cr.eti(stats.norm(np.arange(5000))))
    for shown in (str(table), table._repr_html_()):
        assert "4,970 more rows" in shown
        assert "x[4999]" in shown
        assert "x[100]" not in shown
    assert table.to_latex().count("\nx[") == 5000


def test_markdown_html_csv_and_word_keep_the_text(awkward, tmp_path):
    rendered = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(awkward.to_markdown())
    )
    for page in (rendered, re.sub("</?span>", "", awkward.to_html())):
        firsts = re.findall(r"<tr>\s*<td[^>]*>([^<]*)</td>", page)
        assert [html.unescape(text) for text in firsts] == EXPECTED
    names = [row[0] for row in csv.reader(io.StringIO(awkward.to_csv()))][1:]
    assert names == [f"'{name}" if name[0] in "=@" else name for name in EXPECTED]
    awkward.save(tmp_path / "t.DOCX")
    rows = docx.Document(tmp_path / "t.DOCX").tables[0].rows
    assert [row.cells[0].text for row in rows][1:] == EXPECTED


def page_text(pdf):
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)


needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


@needs_poppler
def test_typst_compiles(awkward, tmp_path):
    awkward.save(tmp_path / "t.typ")
    (tmp_path / "main.typ").write_text('#include "t.typ"\nSee @tab:one.')
    typst.compile(tmp_path / "main.typ", output=tmp_path / "main.pdf")
    text = page_text(tmp_path / "main.pdf")
    assert [name for name in [*EXPECTED, "50% of A&E_1 <b>"] if name not in text] == []


@needs_poppler
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("fonts", ["", r"\usepackage[T1]{fontenc}\usepackage{lmodern}"])
def test_latex_compiles(awkward, trace, tmp_path, fonts):
    long = cr.table({"a": stats.norm(np.arange(90)), "b": stats.norm(1e-7, 1e-8)}, group_rows=True)
    parts = [awkward, long, cr.table({"[m]": trace, "n_2": trace}, var_names=["mu", "tau"])]
    body = "".join(table.to_latex() for table in parts) + cr.report(trace, format="latex")
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}" + fonts
    (tmp_path / "main.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, capture_output=True
    )
    text = page_text(tmp_path / "main.pdf")
    shown = [name for name in EXPECTED if name.isascii()] if fonts else ["A&E", "<b>", "x|y"]
    assert [name for name in shown if name not in text] == []


def test_a_failed_save_leaves_the_file(awkward, tmp_path, monkeypatch):
    def fail(cells, path):
        path.write_text("half")
        raise OSError("disk full")

    (tmp_path / "t.docx").write_text("old")
    monkeypatch.setattr(table_module, "write_word", fail)
    with pytest.raises(OSError, match="disk full"):
        awkward.save(tmp_path / "t.docx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(ValueError, match="Did you mean '.tex'"):
        awkward.save(tmp_path / "t.latex")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"columns": ["medain"]}, "Did you mean 'median'"),
        ({"labels": {"muu": "m"}}, "Did you mean 'mu'"),
        ({"digits": -1}, "from 0 to 17"),
        ({"label": "a}b"}, "letters, digits"),
    ],
)
def test_bad_arguments(trace, keywords, message):
    with pytest.raises(ValueError, match=message):
        cr.table(trace, **keywords)


def test_a_finished_result_takes_no_rope(trace):
    with pytest.raises(TypeError, match="finished result"):
        cr.table(cr.summary(trace), rope=(0, 1))


def test_a_ratios_limit_is_not_rounded_to_zero(rng):
    draws = np.exp(rng.normal(2, 1.7, size=4000))
    lower = np.quantile(draws, 0.025)
    assert f"[{lower:.1f}, " in str(cr.table(draws, null=1, ci_kind="eti"))


@pytest.mark.parametrize(("mean", "cell"), [(1.964, "1.964 +1.960 −1.960"), (3, "3.0 +2.0 −2.0")])
def test_distances_to_the_limits_show_their_side_of_the_null(mean, cell):
    assert cell in " ".join(str(cr.table(stats.norm(mean), style="plus-minus")).split())


@pytest.mark.parametrize(("law", "words"), [(stats.poisson(4), "at least "), (stats.gamma(4), "")])
def test_the_footnote_of_counts_claims_at_least_the_level(law, words):
    assert f"lies in it with {words}the stated probability." in " ".join(str(cr.table(law)).split())
