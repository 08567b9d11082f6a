"""Writes the synthetic sample files beside this script. The seeds are fixed, so they come out the same each time."""

from pathlib import Path

import numpy as np
import pandas as pd


def cubic() -> pd.DataFrame:
    x = np.linspace(0, 10, 100)
    y = 4 - 5 * x - 10 * x**2 + x**3 + np.random.default_rng(1).normal(0, 10, len(x))
    return pd.DataFrame({"x": x, "y": y}).round(4)


def predictors() -> pd.DataFrame:
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(100, 20)), columns=[f"x{j}" for j in range(1, 21)])
    return frame.assign(y=1 + frame.x1 + frame.x2 + frame.x3 + random.normal(size=100)).round(4)


def response(conc: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A detector that saturates a little, with noise of 2% of the signal."""
    return ((0.004 + 0.052 * conc - 0.00011 * conc**2) * random.normal(1, 0.02, len(conc))).round(4)


def calibration() -> pd.DataFrame:
    conc = np.repeat([0, 1, 2, 5, 10, 20, 50, 100], 3)
    return pd.DataFrame({"conc": conc, "signal": response(conc, np.random.default_rng(3))})


def unknowns() -> pd.DataFrame:
    signal = response(np.array([3.5, 27, 81, 130]), np.random.default_rng(4))
    return pd.DataFrame({"vial": ["A1", "A2", "A3", "A4"], "signal": signal})


def sensors(seed: int, drift: float) -> pd.DataFrame:
    """Four sensors with straight responses, except that south bends. East reads high by `drift`."""
    random, load = np.random.default_rng(seed), np.tile(np.arange(0, 100, 2.5), 4)
    sensor = np.repeat(["north", "east", "south", "west"], 40)
    output = 0.5 + 0.04 * load - 0.00004 * load**2 * (sensor == "south") + drift * (sensor == "east")
    return pd.DataFrame({"sensor": sensor, "load": load, "output": output + random.normal(0, 0.02, 160)}).round(4)


def saturating() -> pd.DataFrame:
    """An assay's standards in twofold steps, whose response levels off."""
    conc = np.repeat(0.05 * 2.0 ** np.arange(1, 9), 2)
    density = 0.02 + 2.3 * conc**0.9 / (3.9 + conc**0.9) + np.random.default_rng(7).normal(0, 0.01, len(conc))
    return pd.DataFrame({"conc": conc, "density": density}).round(3)


def drift() -> pd.DataFrame:
    """A straight trend, under noise that keeps 80% of its last value."""
    shocks, noise = np.random.default_rng(5).normal(0, 0.3, 120), [0.0]
    for shock in shocks[1:]:
        noise.append(0.8 * noise[-1] + shock)
    return pd.DataFrame({"hour": np.arange(120), "level": 20 + 0.02 * np.arange(120) + noise}).round(3)


def load_cell() -> pd.DataFrame:
    """A slightly bent response, read twice at each load. One reading has a typo."""
    load = np.tile(np.arange(10, 210, 10), 2)
    output = (0.0101 * load - 1e-6 * load**2 + np.random.default_rng(9).normal(0, 0.0004, 40)).round(4)
    output[38] += 0.027
    return pd.DataFrame({"load": load, "output": output}).round(4)


def allometry() -> pd.DataFrame:
    """A power law over five decades, with noise of a fifth of y."""
    random = np.random.default_rng(11)
    mass = np.sort(10 ** random.uniform(-2, 3, 30))
    return pd.DataFrame({"mass": mass, "rate": 3.4 * mass**0.75 * random.lognormal(0, 0.2, 30)}).round(4)


def thermistor() -> pd.DataFrame:
    """Steinhart and Hart's equation for a 10 kΩ part, read to a hundredth of a degree."""
    ohms = np.geomspace(700, 95_000, 25).round()
    kelvin = 1 / (1.129e-3 + 2.341e-4 * np.log(ohms) + 8.767e-8 * np.log(ohms) ** 3)
    return pd.DataFrame({"R": ohms, "T": kelvin - 273.15 + np.random.default_rng(12).normal(0, 0.01, 25)}).round(3)


def elisa() -> pd.DataFrame:
    """Standards in threefold steps, and blanks, on a four-parameter logistic."""
    conc = np.repeat([0, *(0.1 * 3.0 ** np.arange(8))], 2)
    density = 0.06 + 2.4 * conc**1.2 / (9**1.2 + conc**1.2) + np.random.default_rng(13).normal(0, 0.015, len(conc))
    return pd.DataFrame({"conc": conc, "density": density}).round(3)


def lcms() -> pd.DataFrame:
    """Peak area ratios in triplicate, with noise of 4% of the signal above a small floor."""
    conc, random = np.repeat([1, 2, 5, 20, 100, 500, 1000], 3), np.random.default_rng(14)
    return pd.DataFrame({"conc": conc, "ratio": 0.002 + 0.0125 * conc * random.normal(1, 0.04, 21)}).round(5)


def thermocouple() -> pd.DataFrame:
    """A smooth table like a thermocouple's, to a tenth of a microvolt. It is of no real type."""
    celsius = np.arange(0, 510, 10)
    emf = 0.0395 * celsius + 2.1e-6 * celsius**2 + 0.06 * np.sin(celsius / 75)
    return pd.DataFrame({"mV": emf, "celsius": celsius}).round(4)


def addition() -> pd.DataFrame:
    """A standard addition to a sample that holds 4 units."""
    added = np.repeat([0, 2, 4, 6, 8], 2)
    return pd.DataFrame(
        {"added": added, "signal": 0.05 * (added + 4) + np.random.default_rng(15).normal(0, 0.004, 10)}
    ).round(4)


def throw() -> pd.DataFrame:
    """The height of a ball, with error bars."""
    t, error = np.arange(1, 16) / 10, np.linspace(0.03, 0.08, 15)
    height = 1 + 7 * t - 4.905 * t**2 + np.random.default_rng(16).normal(0, error)
    return pd.DataFrame({"t": t, "height": height, "error": error}).round(3)


def harvest() -> pd.DataFrame:
    """A field trial, in which the pH and the soil have no effect."""
    random, n = np.random.default_rng(19), 90
    variety, irrigated = random.integers(0, 3, n), random.random(n) < 0.5
    nitrogen, rain = random.choice([0, 60, 120, 180], n), random.normal(520, 70, n).round()
    expected = 2 + 0.012 * nitrogen + 0.004 * rain + np.array([0, 0.9, -0.5])[variety] + 0.7 * irrigated
    columns = {
        "plot": [f"P{number:02}" for number in range(1, n + 1)],
        "nitrogen": nitrogen,
        "rain": rain.astype(int),
        "pH": random.normal(6.6, 0.4, n).round(1),
        "variety": np.array(["Avalon", "Cadenza", "Hereward"])[variety],
        "soil": random.choice(["clay", "loam", "sand"], n),
        "irrigated": irrigated,
        "tonnes": (expected + random.normal(0, 0.6, n)).round(2),
    }
    return pd.DataFrame(columns)


def samples() -> dict[str, pd.DataFrame]:
    return {
        "cubic.csv": cubic(),
        "predictors.csv": predictors(),
        "harvest.csv": harvest(),
        "calibration.csv": calibration(),
        "saturating.csv": saturating(),
        "drift.csv": drift(),
        "load_cell.csv": load_cell(),
        "allometry.csv": allometry(),
        "thermistor.csv": thermistor(),
        "elisa.csv": elisa(),
        "lcms.csv": lcms(),
        "thermocouple.csv": thermocouple(),
        "addition.csv": addition(),
        "throw.csv": throw(),
        "unknowns.csv": unknowns(),
        "sensors.csv": sensors(5, drift=0),
        "sensors_later.csv": sensors(6, drift=0.05),
    }


if __name__ == "__main__":
    for name, frame in samples().items():
        frame.to_csv(Path(__file__).with_name(name), index=False, lineterminator="\n")
