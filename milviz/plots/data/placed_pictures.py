"""Where pictures stand in a figure, and the frames and veils that lie over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.plots.theme import GREY, bar_beside, new_figure, short_name, translucent
from milviz.plots.thumbnails import Mosaic, mosaic_of

# Viridis, as for every score, but thinning out: what scores high is left in clear view.
_STOPS = {"#440154": 0.66, "#3B528B": 0.56, "#21918C": 0.44, "#5EC962": 0.32, "#FDE725": 0.2}
VEIL = tuple((at / 4, translucent(*stop)) for at, stop in enumerate(_STOPS.items()))
_CLEAR = ((0, "rgba(0, 0, 0, 0)"), (1, "rgba(0, 0, 0, 0)"))
_FADED = (0, "rgba(255, 255, 255, 0.62)")
_GAP, _TITLE_ROOM = 0.07, 0.16
_MOST_OUTLINED = 400


@dataclass(frozen=True)
class PlacedPicture:
    """A bag's picture in a figure whose y runs down. ``patch`` is the side of one instance."""

    bags: Bags
    position: int
    mosaic: Mosaic
    left: float
    top: float
    patch: float

    @property
    def right(self) -> float:
        return self.left + self.patch * self.mosaic.across

    @property
    def bottom(self) -> float:
        return self.top + self.patch * self.mosaic.down

    @property
    def centres(self) -> Floats:
        """Each instance's x and y in the figure."""
        return np.asarray((self.mosaic.cells + 0.5) * self.patch + (self.left, self.top))

    def image(self) -> dict[str, Any]:
        """For the layout's ``images``."""
        box = {"sizex": self.right - self.left, "sizey": self.bottom - self.top}
        corner = {"xref": "x", "yref": "y", "x": self.left, "y": self.top}
        return {"source": self.mosaic.source, "sizing": "stretch", "layer": "below"} | box | corner

    def frame(
        self, instance: int | None = None, colour: str = GREY, width: float = 1
    ) -> dict[str, Any]:
        """For the layout's ``shapes``: a line around one instance, or around the picture."""
        edges = self.left, self.top, self.right, self.bottom
        if instance is not None:
            centre = self.centres[instance]
            edges = (*(centre - self.patch / 2), *(centre + self.patch / 2))
        corners = dict(zip(("x0", "y0", "x1", "y1"), edges, strict=True))
        return {"type": "rect", "line": {"color": colour, "width": width}, **corners}

    def title(self, text: str) -> dict[str, Any]:
        """For the layout's ``annotations``. The text must be escaped already."""
        place = {"x": (self.left + self.right) / 2, "y": self.top, "yanchor": "bottom"}
        return {"text": text, "showarrow": False, "font": {"size": 13}, **place}

    def overlay(self, scores: Floats | None = None, **look: Any) -> go.Heatmap:
        """A cell over each instance, which names it on hovering. Without scores it is unseen."""
        mosaic, (columns, rows) = self.mosaic, self.mosaic.cells.T
        values = np.full((mosaic.down, mosaic.across), np.nan)
        values[rows, columns] = 0 if scores is None else scores
        names = np.full(values.shape, "", dtype=object)
        names[rows, columns] = self.names()
        gap = int(scores is not None and values.size <= _MOST_OUTLINED)
        return go.Heatmap(
            {"colorscale": _CLEAR if scores is None else VEIL, "xgap": gap, "ygap": gap, **look},
            showscale=False,
            z=values,
            x=self.left + self.patch * np.arange(mosaic.across + 1),
            y=self.top + self.patch * np.arange(mosaic.down + 1),
            text=names,
            hoverongaps=False,
            hovertemplate=f"%{{text}}{'' if scores is None else ': %{z:.3g}'}<extra></extra>",
        )

    def spotlight(self, instance: int) -> dict[str, Any]:
        """What makes the unseen overlay fade all instances but one."""
        values = np.full((self.mosaic.down, self.mosaic.across), np.nan)
        columns, rows = self.mosaic.cells.T
        values[rows, columns] = np.arange(len(rows)) == instance
        return {"z": values, "zmin": 0, "zmax": 1, "colorscale": (_FADED, _CLEAR[1])}

    def names(self) -> list[str]:
        if self.bags.instance_names is None:
            return [f"Instance {number}" for number in range(len(self.mosaic.cells))]
        names = self.bags.instance_names[self.bags.rows(self.position)]
        return [short_name(name, 40) for name in names]


def colour_bar(title: str, low: float, high: float) -> go.Scatter:
    """The veil as it looks on white. The veil's own bar would vanish on a dark page."""
    tints = (255 - share * (255 - np.array([*bytes.fromhex(c[1:])])) for c, share in _STOPS.items())
    scale = [f"#{bytes(tint.astype(np.uint8)).hex()}" for tint in tints]
    marker = {"colorscale": scale, "cmin": low, "cmax": high, "color": [low]}
    marker |= {"colorbar": bar_beside(short_name(title, 36)) | {"outlinewidth": 0, "len": 0.9}}
    return go.Scatter(x=[None], y=[None], mode="markers", marker=marker, showlegend=False)


def placed_in_rows(
    bags: Bags,
    positions: Sequence[int],
    across: int | None = None,
    *,
    has_titles: bool = True,
    gap: float = _GAP,
) -> list[PlacedPicture]:
    """Each picture in a box of width 1, as tall as the typical picture needs."""
    mosaics = [mosaic_of(bags, position) for position in positions]
    tall = float(np.median([each.down / each.across for each in mosaics]))
    # Above narrow boxes, the titles would run into each other.
    tall = min(tall, 1) if has_titles else tall
    pictures = []
    for number, (position, mosaic) in enumerate(zip(positions, mosaics, strict=True)):
        row, column = divmod(number, across or len(positions))
        patch = min(1 / mosaic.across, tall / mosaic.down)
        left = column * (1 + gap) + (1 - patch * mosaic.across) / 2
        top = row * (tall + gap + _TITLE_ROOM * has_titles) + (tall - patch * mosaic.down) / 2
        pictures.append(PlacedPicture(bags, position, mosaic, left, top, patch))
    return pictures


def figure_of_pictures(
    pictures: Sequence[PlacedPicture], traces: Any, titles: Sequence[str], **layout: Any
) -> go.Figure:
    """The pictures under ``traces``, on hidden axes that keep their proportions."""
    left, right = min(each.left for each in pictures), max(each.right for each in pictures)
    top, bottom = min(each.top for each in pictures), max(each.bottom for each in pictures)
    rim = 0.01 * max(right - left, bottom - top)
    axis = {"visible": False, "constrain": "domain"}
    return new_figure(
        traces,
        images=[picture.image() for picture in pictures],
        annotations=[each.title(text) for each, text in zip(pictures, titles, strict=False)],
        xaxis=axis | {"range": [left - rim, right + rim]},
        yaxis=axis | {"range": [bottom + rim, top - rim], "scaleanchor": "x"},
        margin={"l": 4, "r": 4, "t": 30 if titles else 8, "b": 4},
        **layout,
    )
