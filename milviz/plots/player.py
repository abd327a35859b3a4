"""Play, slow motion, step and a slider for a figure's frames. It all runs in the browser."""

from typing import Any

from milviz.plots.theme import ACCENT, GREY, translucent

_PLAY_MS, _SLOW_MS, _FOREVER_MS = 120, 700, 10**9


def player_layout(frames: list[dict[str, Any]]) -> dict[str, Any]:
    """The layout of controls below a figure that shows the last of ``frames``."""
    names = [frame["name"] for frame in frames]
    # Plotly resumes after the current frame only if that is not first in the list. So the list
    # opens with the first frame itself, ahead of its name.
    sequence = [frames[0], *names]

    def button(label: str, shown: list[Any], milliseconds: int) -> dict[str, Any]:
        return {"label": label, "method": "animate", "args": [shown, _timing(milliseconds)]}

    buttons = {
        "type": "buttons",
        "direction": "right",
        "showactive": False,
        "buttons": [
            button("▶ Play", sequence, _PLAY_MS),
            button("Pause", [None], 0),
            # A step is playing, with a wait after the first frame that never ends.
            button("Step", sequence, _FOREVER_MS),
            button("Slow", sequence, _SLOW_MS),
        ],
        # Plotly's hover colour is a fixed light one, so the buttons are light in both themes.
        "bgcolor": "#EEF1F5",
        "bordercolor": GREY,
        "font": {"color": "#20242B", "size": 14},
        **{"x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "pad": {"t": 62}},
    }
    slider = {
        "active": len(names) - 1,
        "steps": [button(name, [name], 0) for name in names],
        "currentvalue": {"visible": False},
        "activebgcolor": ACCENT,
        "bgcolor": translucent(GREY, 0.6),
        "borderwidth": 0,
        "tickcolor": GREY,
        "minorticklen": 0,
        "ticklen": 4,
        "font": {"size": 12},
        "transition": {"duration": 0},
        **{"x": 0, "len": 1, "y": 0, "yanchor": "top", "pad": {"t": 58, "l": 290}},
    }
    return {"updatemenus": [buttons], "sliders": [slider]}


def _timing(milliseconds: int) -> dict[str, Any]:
    # Without a redraw only the frame's own traces are touched, which is several times faster.
    return {
        "frame": {"duration": milliseconds, "redraw": False},
        "transition": {"duration": 0},
        "mode": "immediate",
        "fromcurrent": True,
    }
