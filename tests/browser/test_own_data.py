import csv
from urllib.parse import unquote

import numpy as np
import pytest
from selenium.webdriver import Keys

import abf_core as abf
from components.runtime.packed_tables import pack, unpack
from tests.browser.page import PLOT

X, Y = [0, 0.5, 1, 1.5, 2, 2.5, 3], [0.125, 1.375, 2.5, 3, 2.125, -0.75, -1.625]


@pytest.fixture
def german(tmp_path):
    path = tmp_path / "messung.csv"
    rows = "".join(f"{x};{y}\r\n".replace(".", ",") for x, y in zip(X, Y, strict=True))
    path.write_bytes(f"Größe;=1+1\r\n{rows}".encode("cp1252"))
    return path


def forget_tables(page):
    page.driver.execute_cdp_cmd(
        "Storage.clearDataForOrigin", {"origin": page.address.rstrip("/"), "storageTypes": "all"}
    )


def test_a_semicolon_file_is_fitted_uploaded_again_reloaded_and_downloaded(page, german):
    model = abf.fit(X, Y, "legendre", 3)
    assert page.open(family="legendre", count=3).upload(german).meta["sse"] == pytest.approx(model.sse)
    assert "All 7 rows used" in page.text("#data")
    assert page.choose("#target-name-list", "runge").upload(german).meta["sse"] == pytest.approx(model.sse)
    forget_tables(page)  # the link alone must carry it
    assert page.reload().meta["sse"] == pytest.approx(model.sse)
    path = page.click("#open-export").download("[data-file='residuals.csv']", "residuals.csv")
    head, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert head == ["Größe", "'=1+1", "fit", "residual"]
    np.testing.assert_allclose(np.array(rows, float).T, [X, Y, model.predict(X), model.residuals], atol=1e-14)


def test_columns_can_be_swapped_and_the_table_taken_to_the_density_task(page, german):
    page.open(family="legendre", count=2).upload(german).choose("#column-x", "=1+1").choose(
        "#column-y", "Größe"
    )
    assert page.meta["sse"] == pytest.approx(abf.fit(Y, X, "legendre", 2).sse)
    assert page.click("#task-density").meta["bic"] == pytest.approx(abf.fit_density(Y).bic)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"x,y\n", "no"), (b"1,2\n" * 5_000_001, "20 MB")], ids=["empty", "huge"]
)
def test_a_refused_file_leaves_the_earlier_data(page, german, tmp_path, content, cause):
    before = page.open(family="legendre", count=3).upload(german).meta
    (tmp_path / "bad.csv").write_bytes(content)
    page.upload(tmp_path / "bad.csv").until(lambda: cause in page.text("#message"))
    assert page.meta == page.reload().meta == before


def test_ambiguous_dates_offer_a_choice_and_are_drawn_as_dates(page, tmp_path):
    (tmp_path / "dates.csv").write_text("day,n\n01/02/2024,1\n02/03/2024,4\n03/04/2024,2\n05/06/2024,8\n")
    page.open(family="legendre", count=2).upload(tmp_path / "dates.csv").click("#message button[value=dmy]")
    page.until(lambda: page.link["target"] == "table")
    assert "2024-02-01" in page.settle().text("#data")
    assert page.js(f"return {PLOT}.layout.xaxis.type") == "date"


def test_typed_rows_become_the_data(page):
    page.open(family="legendre", count=2, views="data").find("#pasted").send_keys("0 1\n1 3\n2 2\n3 5\n4 4")
    page.click("#use-pasted").until(lambda: page.link["target"] == "table")
    assert page.settle().meta["sse"] == pytest.approx(3.6)


def test_a_large_table_survives_a_reload_but_its_link_shows_another_browser_nothing(page, tmp_path):
    x = np.linspace(1900, 2000, 3000)
    np.savetxt(tmp_path / "large.txt", np.column_stack([x, np.sin(x)]))
    sse = abf.fit(x, np.sin(x), "cosine", 9).sse
    assert page.open(family="cosine", count=9, effort="live").upload(tmp_path / "large.txt").meta[
        "sse"
    ] == pytest.approx(sse)
    assert len(page.trace("Points")[0]) <= 500
    assert "#" not in page.driver.current_url
    assert page.reload().meta["sse"] == pytest.approx(sse)
    forget_tables(page)
    assert "not in this browser" in page.reload().text("#message")
    assert page.meta["family"] == "adaptive-sigmoid"


def test_a_stroke_becomes_the_target(page):
    page.open(family="relu", count=2).click("#draw-tool").drag(".sketch", (-235, 0), (38, -90), (280, 0))
    assert page.link["target"] == "drawing"
    x, y = page.trace("Target")
    assert x[int(np.argmax(y))] == pytest.approx(0.5, abs=0.03)
    assert page.meta == page.reload().meta


def test_a_point_is_added_by_a_click_and_removed_by_another(page):
    page.open(target="x", family="legendre", count=2).click("#point-tool").drag(".sketch", (-150, -80))
    x, y = map(float, page.link["added"].split(","))
    line = np.linspace(0, 1, 101)
    assert page.meta["sse"] == pytest.approx(abf.fit([*line, x], [*line, y], "legendre", 2).sse)
    assert page.meta["sse"] > 0.1
    assert page.drag(".sketch", (-150, -80)).meta["sse"] < 1e-20


def test_the_python_is_copied_and_plots_are_saved(page):
    page.open(family="fourier", views="export,data").click("#copy-export").find("#pasted").send_keys(
        Keys.CONTROL, "v"
    )
    points = abf.sample_target(abf.parse(abf.TARGETS["essay"].text))
    assert (
        page.find("#pasted").get_attribute("value") == abf.fit(points.x, points.y, "fourier", 7).to_python()
    )
    assert "Fourier × 7" in page.download("#plot-tools [data-save=svg]", "main-plot.svg").read_text()
    picture = page.download("#plot-tools [data-save=png]", "main-plot.png").read_bytes()
    assert [int.from_bytes(picture[at : at + 4]) for at in (16, 20)] == [1920, 1080]


STAFF = "id,age,salary,score\n" + "".join(
    f"{901 + k},{20 + k},{77_000 + k * k},{k * 7 % 11}\n" for k in range(12)
)


def column_choices(page):
    return [option.text for option in page.find_all("#column-y option")]


def test_a_link_gives_others_the_plotted_columns_and_its_owner_all(page, tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF)
    meta = (
        page.open(family="legendre", count=2).upload(tmp_path / "staff.csv").choose("#column-y", "score").meta
    )
    assert column_choices(page.reload()) == ["id", "age", "salary", "score"]
    forget_tables(page)
    assert page.reload().meta == meta
    assert column_choices(page) == ["age", "score"]


def test_a_stored_link_with_every_column_opens_whole_and_keeps_them(page):
    packed = pack("staff.csv", abf.read_table(STAFF.encode()))
    page.open(f"v=1&target=table&family=legendre&count=2&views=data&data={unpack(packed).id}#table={packed}")
    assert column_choices(page.choose("#column-y", "score").reload()) == ["id", "age", "salary", "score"]


def test_the_header_row_and_the_direction_can_be_set_after_a_reload(page, tmp_path):
    (tmp_path / "wide.csv").write_text("400,500,600\n1,2,4\n3,5,9\n4,7,8\n")
    page.open(family="legendre", count=2).upload(tmp_path / "wide.csv").reload()
    page.type("#data [data-reread=header]", "1").until(lambda: page.text("#data th") == "400")
    page.click("#data [data-reread=transpose]").until(lambda: len(page.find_all("#data th")) == 4)


def test_a_refused_file_can_be_read_from_another_header_row(page, tmp_path):
    (tmp_path / "two.csv").write_text("x,y\n1,2\n2,3\n3,4\n\nu,v\n7,8\n8,1\n9,9")
    page.open(family="legendre", count=2).upload(tmp_path / "two.csv").type(
        "#message [data-reread=header]", "6"
    )
    page.until(lambda: page.link["target"] == "table")
    assert page.settle().trace("Points")[1] == [8, 1, 9]


def test_saved_pictures_have_their_legend_and_their_diagram(page):
    page.open(views="network,sizes", count=3, effort="live")
    chart = page.download("#sizes-card [data-save=svg]", "bic-by-size.svg").read_text()
    assert all(f">{family.label}<" in chart for family in abf.FAMILIES.values())
    network = unquote(page.download("#network-card [data-save=svg]", "network.svg").read_text())
    assert network.count("<circle") == 3 + 4
