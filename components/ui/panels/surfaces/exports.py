"""What the export panel offers of a fitted surface."""

from ....state.surface import SurfaceScene
from ..fitting.exports import POINTS_FILE, comparison, own_options, parameters, shared_options
from ..sharing.csv_files import cells, csv_text
from ..sharing.export import export_panel
from ..sharing.script import keywords, listed_points


def points(scene: SurfaceScene) -> str:
    x, y = scene.points.x, scene.points.y
    output, fitted = scene.target.columns[-1] if scene.target.columns else "target", scene.model.predict(x)
    columns = map(cells, (*x.T, y, fitted, y - fitted))
    return csv_text([*scene.target.names, output, "fit", "residual"], zip(*columns, strict=True))


def script(scene: SurfaceScene) -> list[str]:
    inputs = {f"x_{j}": column for j, column in enumerate(scene.points.x.T, 1)}
    own, shared = ({"domain": scene.box} | part for part in (own_options(scene), shared_options(scene)))
    return [
        *listed_points(scene, inputs | {"y": scene.points.y}, POINTS_FILE),
        f"X = list(zip({', '.join(inputs)}))",
        f"model = abf.fit(X, y, {scene.family.name!r}, {scene.count}, {keywords(own)})",
        "print(model.summary())",
        f"for rival in abf.compare(X, y, {keywords(shared)}):",
        "    print(rival)",
    ]


PANEL = export_panel(
    SurfaceScene,
    script,
    {"parameters.csv": parameters, POINTS_FILE: points, "comparison.csv": comparison},
    remark=lambda scene: ", ".join(
        f"x_{j} is {name[:30]}" for j, name in enumerate(scene.target.names, 1) if name != f"x_{j}"
    ),
    without=("spreadsheet",),
)
