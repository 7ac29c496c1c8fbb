"""The built-in tables of real data."""

from dataclasses import dataclass
from functools import cache

from abf_core.tables.reading import read_table
from abf_core.tables.table import Table

from .. import ASSETS


@dataclass(frozen=True)
class DataSet:
    """A file in assets/samples. It has a y column for the function task, and none for the density task."""

    name: str
    label: str
    columns: tuple[str, ...]
    about: str
    credit: str

    @property
    def task(self) -> str:
        return "function" if len(self.columns) == 2 else "density"


DATA_SETS = {
    data.name: data
    for data in (
        DataSet(
            "mcycle",
            "Motorcycle crash",
            ("times", "accel"),
            "Head acceleration (g) by time (ms).",
            "Silverman (1985), JRSS B 47",
        ),
        DataSet(
            "nile", "Nile", ("year", "volume"), "Yearly flow at Aswan (10⁸ m³).", "Cobb (1978), Biometrika 65"
        ),
        DataSet(
            "engel",
            "Engel",
            ("income", "foodexp"),
            "Food spending by income in Belgium, 1857.",
            "Koenker and Bassett (1982), Econometrica 50",
        ),
        DataSet(
            "cars", "Cars", ("speed", "dist"), "Stopping distance (ft) by speed (mph).", "Ezekiel (1930)"
        ),
        DataSet(
            "enzyme",
            "Enzyme kinetics",
            ("conc", "rate"),
            "Reaction rate (counts/min²) by substrate concentration (ppm), with puromycin.",
            "Treloar (1974), in Bates and Watts (1988)",
        ),
        DataSet(
            "sunspots",
            "Sunspots",
            ("year", "sunactivity"),
            "The yearly sunspot number.",
            "National Geophysical Data Center",
        ),
        DataSet(
            "co2",
            "Weekly CO₂",
            ("date", "co2"),
            "CO₂ at Mauna Loa (ppmv).",
            "Keeling and Whorf (2004), CDIAC",
        ),
        DataSet(
            "faithful", "Old Faithful", ("eruptions",), "Eruptions and waits (minutes).", "Härdle (1991)"
        ),
        DataSet(
            "galaxies",
            "Galaxies",
            ("velocity",),
            "Velocities (km/s) in Corona Borealis.",
            "Postman, Huchra and Geller (1986); Roeder (1990), JASA 85",
        ),
        DataSet(
            "precip",
            "Precipitation",
            ("precip",),
            "Yearly precipitation (inches) of US cities.",
            "Statistical Abstracts of the United States (1975)",
        ),
        DataSet(
            "rivers",
            "Rivers",
            ("length",),
            "Lengths (miles) of North American rivers.",
            "US Geological Survey, in the World Almanac (1975)",
        ),
    )
}


@cache
def built_in_table(name: str) -> Table:
    return read_table(ASSETS / "samples" / f"{name}.csv")


def data_set_labels(task: str) -> dict[str, str]:
    return {name: data.label for name, data in DATA_SETS.items() if data.task == task}
