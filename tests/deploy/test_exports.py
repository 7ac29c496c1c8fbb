"""Exports in the programs that they are for: LibreOffice Calc and LaTeX."""

import csv
import re
import subprocess

import numpy as np
import pytest

import abf_core as abf
from abf_core.expression.functions import FUNCTIONS
from components.state.data_sets import built_in_table
from tests.core.test_export import Curve

SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>{numbers}</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooLocale"><value>{names}</value></prop></item>
<item oor:path="/org.openoffice.Office.Linguistic/General"><prop oor:name="UILocale"><value>{names}</value></prop></item>
</oor:items>"""  # noqa: E501
LOCALES = {
    "english": {"numbers": "en-US", "names": "en-US"},
    "comma": {"numbers": "de-DE", "names": "en-US"},
    "german": {"numbers": "de-DE", "names": "de"},
}


def calculated(folder, locale, rows):
    """What Calc shows after (x, formula) rows are entered, as text."""
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(SETTINGS.format(**LOCALES[locale]))
    mark = "." if locale == "english" else ","
    (folder / "in.csv").write_text(
        "".join(f"{str(x).replace('.', mark)}\t{formula}\n" for x, formula in rows)
    )
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:9,34,76,1,,0,false,true,false,false,false,-1,true"]
    command += ["--convert-to", "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,false"]
    command += ["--outdir", folder / "out", folder / "in.csv"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    with next((folder / "out").iterdir()).open() as file:
        return [row[1].replace(",", ".") for row in csv.reader(file, delimiter="\t")]


def models(scale=1.0):
    x = scale * np.linspace(10.1234567, 15.7654321, 60)
    curves = [abf.fit(x, scale * np.sin(x / scale), name, 11, effort="live") for name in abf.FAMILIES]
    sample = scale * (10 + 6 * np.random.default_rng(0).beta(2, 3, 300))
    bases = abf.density.DENSITY_BASES
    return curves + [abf.fit_density(sample, basis=basis, pieces=2, level=4) for basis in bases]


@pytest.mark.parametrize("notation", LOCALES)
def test_calc_gives_the_curve_in_each_notation(tmp_path, notation):
    cases = [(model, 12.345) for model in models()]
    cases += [
        (Curve(f"{name}({f.example})"), 1.4 if name == "arccosh" else 0.4) for name, f in FUNCTIONS.items()
    ]
    cases.append((Curve("(not x > 0.5 or x < 0.2) + (x > 0 and x < 1)"), 0.4))
    rows = [
        (x, model.to_spreadsheet(f"A{row}", notation=notation)) for row, (model, x) in enumerate(cases, 1)
    ]
    expected = [abf.expression.functions.evaluate(model._tree(), np.array(x)) for model, x in cases]
    co2 = abf.fit(*built_in_table("co2").select("date", "co2"), "bspline", 34)
    rows.append(("1990-06-02", co2.to_spreadsheet(f"A{len(rows) + 1}", notation=notation, dates=True)))
    expected.append(co2.predict(np.datetime64("1990-06-02")))
    np.testing.assert_allclose(list(map(float, calculated(tmp_path, notation, rows))), expected, rtol=1e-8)


def test_a_german_calc_refuses_the_english_notation(tmp_path):
    assert re.match(r"Err:|Fehler:|#NAME", calculated(tmp_path, "german", [(1, "=MAX(1.5*A1,0.5)")])[0])


@pytest.mark.parametrize("scale", [1, 1e-7])
def test_latex_compiles_and_fits_an_articles_page(tmp_path, scale):
    equations = [rf"\[ {model.to_latex(digits)} \]" for model in models(scale) for digits in (None, 4)]
    source = r"\documentclass{article}\usepackage{amsmath}\begin{document}", *equations, r"\end{document}"
    (tmp_path / "fits.tex").write_text("\n\n".join(source))
    command = ["pdflatex", "-halt-on-error", "fits.tex"]
    log = subprocess.run(
        command, cwd=tmp_path, check=True, capture_output=True, text=True, timeout=120
    ).stdout
    assert not re.findall(r"Overfull \\hbox.*", log)
