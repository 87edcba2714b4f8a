"""Sections, extra rows, models side by side, and the table on a page."""

import io
import re
import shutil
import subprocess
import sys

import docx
import numpy as np
import pytest
import typst
from scipy import stats
from support import two_modes

import credibly as cr
from credibly.display.markup import Printable

LAWS = {"a": stats.norm(12.3, 0.5), "b": stats.norm([4, 5], 1), "s": stats.norm(9, 1)}
BRIEF = {"columns": ["median", "interval"], "footnote": False}


@pytest.fixture
def full():
    return cr.table(
        {"one": {"a": LAWS["a"], "s": LAWS["s"]}, "two": LAWS},
        sections={"Scale & co": "s", "Effects": ["b", "a"]},
        extra_rows={"N": 944, "Prior": ["=informative", None], "Gap": {"two": -1.5}},
        labels={"b[1]": "last"},
        headers={"median": "OR"},
        note="Made up",
        group_rows=True,
        **BRIEF,
    )


def test_sections_and_extra_rows(full):
    lines = [re.sub(r"(?<=\S) +", " ", line) for line in full.render().splitlines()[4:]]
    assert [line.replace("─", "") for line in lines] == [
        "Scale & co",
        "  s 9.0 [7.0, 11.0] 9.0 [7.0, 11.0]",
        "Effects",
        "  b",
        "    0 – – 4.0 [2.0, 6.0]",
        "    last – – 5.0 [3.0, 7.0]",
        "  a 12.30 [11.32, 13.28] 12.30 [11.32, 13.28]",
        "",
        "N 944 944",
        "Prior =informative –",
        "Gap – −1.5",
        "",
        "Made up.",
    ]
    assert full.to_csv().splitlines()[-4:] == [
        'a,12.30,"[11.32, 13.28]",12.30,"[11.32, 13.28]",Effects',
        "N,944,,944,,",
        "Prior,'=informative,,,,",
        "Gap,,,-1.5,,",
    ]


@pytest.mark.parametrize("format", ["latex", "markdown", "html", "typst", "word"])
def test_every_format_has_them_in_order(full, format, tmp_path):
    full.save(tmp_path / "t", format)
    if format == "word":
        document = docx.Document(tmp_path / "t")
        text = " ".join(cell.text for row in document.tables[0].rows for cell in row.cells)
        text += document.paragraphs[-1].text
    else:
        text = (tmp_path / "t").read_text("utf-8")
    assert re.search("OR.*Scale.*Effects.*last.*12.30.*944.*=informative.*1.5.*Made up", text, re.S)
    if format == "typst":
        assert typst.compile(tmp_path / "t").startswith(b"%PDF")


def test_rows_in_no_section_come_last():
    frame = cr.table(LAWS, sections={"B": "b[1]"}).to_pandas()
    assert frame["Parameter"].tolist() == ["b[1]", "a", "b[0]", "s"]
    assert frame["Section"].tolist() == ["B", "", "", ""]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sections": {"A": "b[2]"}}, "Unknown name in `sections`"),
        ({"sections": {"A": "a", "B": "a"}}, "'a' twice"),
        ({"extra_rows": {"N": [1, 2]}}, "needs one value"),
        ({"extra_rows": {"N": {"big": 2}}}, "Unknown model"),
        ({"style": "plus-minus", "columns": ["pd"]}, "needs the columns"),
    ],
)
def test_bad_arguments(keywords, message):
    with pytest.raises(ValueError, match=message):
        cr.table(LAWS, **keywords)


def test_a_larger_models_rows_go_where_they_belong():
    fits = {"small": {"a": LAWS["a"], "b": stats.norm([4]), "s": LAWS["s"]}}
    fits["large"] = {"a": LAWS["a"], "b": LAWS["b"], "c": LAWS["a"], "s": LAWS["s"]}
    assert cr.table(fits).to_pandas()["Parameter"].tolist() == ["a", "b[0]", "b[1]", "c", "s"]
    found = cr.table(fits, var_names=["c", "s", "a"]).to_pandas()
    assert found["Parameter"].tolist() == ["c", "s", "a"]


def test_plus_minus(rng):
    law = stats.lognorm(0.1, scale=12.3)
    lower, upper = law.interval(0.68)
    above, below = f"{upper - 12.3:.1f}", f"{12.3 - lower:.1f}"
    table = cr.table(law, style="plus-minus", ci_prob=0.68, ci_kind="eti")
    assert table.to_pandas()["Median (68% ETI)"][0] == f"12.3 +{above} -{below}"
    assert f"12.3${{}}^{{+{above}}}_{{-{below}}}$" in table.to_latex()
    assert f"12.3<sup>+{above}</sup><sub>−{below}</sub>" in table.to_html()
    small = cr.table(stats.norm(1.5e-7, 1e-8), style="plus-minus")
    assert r"1.50${}^{+0.20}_{-0.20}{\times}10^{-7}$" in small.to_latex()
    # The narrowest 20% of an exponential lies below its median.
    narrow = cr.table(stats.expon(), style="plus-minus", ci_prob=0.2)
    assert narrow.to_pandas().iloc[0, 1] == "0.69 -0.47 -0.69"
    with pytest.raises(ValueError, match="several parts"):
        cr.table(two_modes(rng), style="plus-minus", ci_kind="hdr")


def test_a_note_sits_on_its_models_cell():
    fits = {"a": {"x": stats.norm(3)}, "b": {"x": np.full(400, 2.0)}}
    assert r"2 & [2, 2]${}^{\mathrm{a}}$ \\" in cr.table(fits).to_latex()


def test_any_console_can_print_a_table(monkeypatch):
    table, stream = cr.table({"Ōsaka": stats.norm(-3)}, **BRIEF), io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(stream, "cp1252", write_through=True))
    print(table, Printable("−1"))
    assert re.search(rb"\\u014csaka +-3.0 +\[-5.0, -1.0\].* -1\s+$", stream.getvalue(), re.S)
    assert f"{Printable('−1')}" == "−1"


LONG = "a_name_that_goes_on_and_on_without_any_space_in_it" * 2
PAGES = {
    "letters": lambda trace: cr.table({"ą ę Þ đ «» Ħħ Ŧŧ Ŀŀ ℝ ≦ a\u2011b\u202fc": stats.norm()}),
    "many columns": lambda trace: cr.table(trace, rope=(0, 1), ci_prob=[0.5, 0.8, 0.9, 0.99]),
    "many models": lambda trace: cr.table(dict.fromkeys("abcdefg", trace), extra_rows={"N": 8}),
    "long words": lambda trace: cr.table(
        {LONG: stats.norm()}, sections={LONG: LONG}, extra_rows={LONG: LONG}, note=LONG
    ),
    "many rows": lambda trace: cr.table({LONG: stats.norm(np.arange(60))}, rope=(0, 1)),
    "narrow": lambda trace: cr.table({"a": stats.norm()}, columns=["median"]),
}


def overruns(source, folder, preamble=""):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    (folder / "main.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}{source}\end{{document}}", "utf-8"
    )
    command = ["pdflatex", "-halt-on-error", "main"]
    log = subprocess.check_output(command, cwd=folder, text=True, errors="replace")
    return re.findall("Overfull.*|Float too large.*", log)


@pytest.mark.parametrize("make", PAGES.values(), ids=PAGES)
def test_latex_fits_the_text_with_the_preamble_that_it_names(make, trace, tmp_path):
    source = make(trace).to_latex()
    preamble = "".join(re.findall(r"\\usepackage\S*?\{.*?\}", source.splitlines()[0]))
    assert not overruns(source, tmp_path, preamble)


def test_a_report_keeps_long_terms_and_priors_out_of_the_margin(tmp_path):
    names = [
        "baseline_systolic_pressure:treatment_arm[low_dose]",
        "pressure_at_baseline|site",
        LONG,
    ]
    prior = ", ".join(f"{name} ~ Normal(mu=0, sigma=HalfNormal(sigma=24.2699))" for name in names)
    source = cr.report(dict.fromkeys(names, stats.norm(1)), prior=prior, format="latex")
    assert "24.2699" in source
    assert not overruns(source, tmp_path)


def test_a_footnote_says_whose_rope_is_whose(posterior):
    fits = {
        name: cr.summary(posterior["mu"], rope=(0, end)) for name, end in {"A": 1, "B": 2}.items()
    }
    text = " ".join(cr.table(fits).render().split())
    assert "(A) ROPE: region of practical equivalence, [0, 1]. (B) ROPE: region of" in text
    assert text.count("Median: posterior median.") == 1
