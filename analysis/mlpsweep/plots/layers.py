"""Inside one net: its weights, deltas and saturation, by layer and epoch."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..traces import curves, details
from . import style

# What /details/<id>/layers holds, with short names for the first three.
QUANTITIES = {
    "weight_rms": "size of the weights (rms)",
    "delta_rms": "size of the deltas (rms)",
    "saturation": "saturated or dead (%)",
    "weight_change": "distance from the first weights (rms)",
    "delta_max": "largest delta",
}
SHORT_NAMES = {"weights": "weight_rms", "deltas": "delta_rms"}
# What a learning curve holds in their place, by layer.
MAXIMA = {
    "weight_rms": ("largest weight", {"output": "max_output_weight"}),
    "delta_rms": ("largest delta", {"hidden": "max_hidden_delta", "output": "max_output_delta"}),
}


def layers(run: pd.Series, quantity: str = "weights", ax: Axes | None = None) -> Axes:
    """A run's `weights`, `deltas` or `saturation` against the epoch, a line for each layer.

    That needs `trace = full`, or `mlpsweep replay`. Of a run that has only its learning curve, the
    largest output weight and the largest deltas are drawn.
    """
    name = SHORT_NAMES.get(quantity, quantity)
    if name not in QUANTITIES:
        raise ValueError(f"{quantity!r} is not one of {', '.join([*SHORT_NAMES, *QUANTITIES])}")
    label, epochs, lines = _by_layer(run, name)
    ax = style.axes(ax)
    named = [*style.thin(list(lines), 10), "output"]
    looks = [*style.line_styles(len(lines) - 1, ordered=True), {"color": style.VERMILION}]
    for (layer, values), own in zip(lines.items(), looks, strict=True):
        if np.isfinite(values).any():
            ax.plot(
                epochs, values, color=own["color"], label=layer if layer in named else None,
                marker="." if len(epochs) == 1 else "",
            )  # fmt: skip
    style.log_x(ax, "epoch")
    if name == "saturation":
        ax.set(ylabel=label, ylim=(-0.03, 1.03))
        style.show_times(ax.yaxis, 100)
    else:
        style.log_y(ax, label)
    style.legend(ax)
    return ax


def _by_layer(run: pd.Series, name: str) -> tuple[str, Any, dict[str, Any]]:
    """An axis's label, the epochs, and each layer's values."""
    if name in MAXIMA and run["trace_length"] > 0 and not has_layers(run):
        label, columns = MAXIMA[name]
        curve = curves(run)
        return label, curve["epoch"], {layer: curve[each] for layer, each in columns.items()}
    stored = details(run, "layers")
    depth = stored[name].shape[1] - 1
    hidden = ["hidden"] if depth == 1 else [f"hidden {place + 1}" for place in range(depth)]
    return (
        QUANTITIES[name],
        stored["epoch"],
        dict(zip([*hidden, "output"], stored[name].T, strict=True)),
    )


def has_layers(run: pd.Series) -> bool:
    """Whether the file has each layer's figures for this run."""
    try:
        return bool(details(run, "layers"))
    except LookupError:
        return False
