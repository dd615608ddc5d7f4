"""The colours of the overlays, and tables that give viewers the same colours."""

import colorsys
from collections.abc import Iterable, Mapping

Colour = tuple[int, int, int]

MASK: Colour = (255, 70, 70)
LANDMARK: Colour = (60, 230, 130)
WHITE_EDGE: Colour = (90, 235, 255)
TISSUES: dict[str, Colour] = {
    "fluid": (30, 110, 255),
    "grey matter": (255, 120, 20),
    "white matter": (215, 255, 235),
}
UPTAKE: list[Colour] = [(0, 0, 0), (70, 15, 105), (170, 45, 90), (245, 125, 25), (252, 250, 170)]
GOLDEN_RATIO = 0.618034


def region_colour(roi: int) -> Colour:
    """A colour for any region number, far in hue from those of the numbers beside it."""
    saturation, value = ((0.85, 1.0), (0.55, 1.0), (0.95, 0.75))[roi % 3]
    red, green, blue = colorsys.hsv_to_rgb(roi * GOLDEN_RATIO % 1, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def itksnap_table(regions: Iterable[Mapping[str, str]]) -> str:
    """ITK-SNAP's label descriptions: number, colour, opacity, two visibility flags and name."""
    lines = ['0 0 0 0 0 0 0 "Clear Label"']
    for region in regions:
        colour = " ".join(map(str, region_colour(int(region["roi"]))))
        name = _one_line(region).replace('"', "'")
        lines.append(f'{region["roi"]} {colour} 1 1 1 "{name}"')
    return "\n".join(lines) + "\n"


def fsleyes_table(regions: Iterable[Mapping[str, str]]) -> str:
    """FSLeyes's lookup table: number, colour from 0 to 1, and name, in rising order."""
    lines = []
    for region in sorted(regions, key=lambda region: int(region["roi"])):
        colour = " ".join(f"{part / 255:.3f}" for part in region_colour(int(region["roi"])))
        lines.append(f"{region['roi']} {colour} {_one_line(region)}")
    return "\n".join(lines) + "\n"


def region_title(region: Mapping[str, str]) -> str:
    side = region["hemisphere"]
    return f"{region['name']}, {side}" if side in ("left", "right") else region["name"]


def _one_line(region: Mapping[str, str]) -> str:
    return " ".join(region_title(region).split())
