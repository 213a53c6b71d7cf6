"""Writes the benchmarks' inputs: random fields that are smooth at large scales and noisy in their last bits,
stored as archives store them, with one shuffled and deflated chunk for each map."""

from pathlib import Path

import netCDF4
import numpy as np

MISSING = -9999.0
SURFACE = {  # units, standard name, mean, spread
    "flux": ("mol m-2 yr-1", "surface_upward_mole_flux_of_carbon_dioxide", -0.5, 1.5),
    "sst": ("degC", "sea_surface_temperature", 16, 3),
    "sss": ("1e-3", "sea_surface_salinity", 34.5, 0.6),
    "wind": ("m s-1", "wind_speed", 8, 1.2),
    "pco2": ("uatm", "surface_partial_pressure_of_carbon_dioxide_in_sea_water", 375, 25),
}


class Terrain:
    """Random maps with a red spectrum, a mean of 0 and a variance of 1."""

    def __init__(self, seed: int, scale: float, rows: int, columns: int) -> None:
        self.random = np.random.default_rng(seed)
        self.shape = (int(rows * scale**0.5), int(columns * scale**0.5))

    def map(self, steepness: float = 1.8) -> np.ndarray:
        waves = np.meshgrid(*(np.fft.fftfreq(n) for n in self.shape), indexing="ij")
        amplitude = np.maximum(np.hypot(*waves), 1e-9) ** -steepness
        amplitude[0, 0] = 0
        values = np.fft.ifft2(amplitude * np.exp(2j * np.pi * self.random.random(self.shape))).real
        return (values / values.std()).astype("f4")


def create(path: Path, axes: dict[str, tuple[np.ndarray, str]]) -> netCDF4.Dataset:
    file = netCDF4.Dataset(path, "w")
    for name, (values, units) in axes.items():
        file.createDimension(name, len(values))
        file.createVariable(name, "f8", name).units = units
        file[name][:] = values
    return file


def add_field(file: netCDF4.Dataset, name: str, axes: list[str], units: str, standard_name: str) -> None:
    chunk = [1] * (len(axes) - 2) + [len(file["lat"]), len(file["lon"])]
    file.createVariable(
        name, "f4", axes, compression="zlib", complevel=1, chunksizes=chunk, fill_value=MISSING
    )
    file[name].setncatts({"units": units, "standard_name": standard_name})


def centres(first: float, last: float, count: int) -> np.ndarray:
    return np.linspace(first, last, 2 * count + 1)[1::2]


def write_surface(path: Path, seed: int, scale: float) -> None:
    """Monthly maps for twenty years, on a global quarter-degree grid."""
    terrain = Terrain(seed, scale, 720, 1440)
    starts = (np.datetime64("2000-01") + np.arange(241)).astype("datetime64[D]") - np.datetime64("2000-01-01")
    bounds = np.lib.stride_tricks.sliding_window_view(starts.astype(float), 2)
    axes = {
        "time": (bounds.mean(axis=1), "days since 2000-01-01"),
        "lat": (centres(-90, 90, terrain.shape[0]), "degrees_north"),
        "lon": (centres(0, 360, terrain.shape[1]), "degrees_east"),
    }
    with create(path, axes) as file:
        file.createVariable("time_bounds", "f8", ("time", file.createDimension("ends", 2)))[:] = bounds
        file["time"].setncatts({"bounds": "time_bounds", "calendar": "standard"})
        land = terrain.map() > 0.55
        for name, (units, standard_name, mean, spread) in SURFACE.items():
            add_field(file, name, list(axes), units, standard_name)
            usual, summer, change, weather = (terrain.map() for _ in range(4))
            for month in range(240):
                departure = usual + 0.5 * np.cos(month * np.pi / 6) * summer + month / 1000 * change
                departure += 0.2 * np.roll(weather, 37 * month, 1)
                file[name][month] = np.where(land, MISSING, mean + spread * departure)


def write_ocean(path: Path, seed: int, scale: float) -> None:
    """Twelve days of currents and a tracer, on 50 levels of a 512 x 512 grid over an uneven floor."""
    terrain = Terrain(seed, scale, 512, 512)
    depths = (np.arange(50) / 49) ** 2 * 2000
    axes = {
        "time": (np.arange(12), "days since 2010-07-01"),
        "depth": (depths, "m"),
        "lat": (centres(20, 40, terrain.shape[0]), "degrees_north"),
        "lon": (centres(115, 135, terrain.shape[1]), "degrees_east"),
    }
    with create(path, axes) as file:
        file["depth"].positive = "down"
        for name, way in (("u", "eastward"), ("v", "northward"), ("w", "upward")):
            add_field(file, name, list(axes), "m s-1", f"{way}_sea_water_velocity")
        add_field(
            file, "doc", list(axes), "mmol m-3", "mole_concentration_of_dissolved_organic_carbon_in_sea_water"
        )
        floor = 1400 - 900 * terrain.map()
        patches = terrain.map() + 1j * terrain.map()
        north, east = np.gradient(terrain.map(2.2) + 1j * terrain.map(2.2))
        for day, level in np.ndindex(12, 50):
            turn, depth = np.complex64(np.exp(1j * (day / 5 + level / 30))), depths[level]
            speed = 0.55 / east.std() * np.exp(-depth / 700)
            maps = {
                "u": -speed * (north * turn).real,
                "v": speed * (east * turn).real,
                "w": 1e-5 * np.sin(np.pi * level / 49) * (patches * turn).imag,
                "doc": 45 + (30 + 10 * (patches * turn).real) * np.exp(-depth / 600),
            }
            for name, values in maps.items():
                file[name][day, level] = np.where(depth > floor, MISSING, values)
