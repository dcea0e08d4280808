"""Heat maps: of connections' weights, and of the neurons' values over time."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from neatfields.compiled.lanes import SINGLE
from neatfields.errors import InputError
from neatfields.model import Network
from neatfields.network.gauges import gauges_for, single_step
from neatfields.network.trials import SETTLE_STEPS
from neatfields.pictures.anatomy import Anatomy
from neatfields.pictures.canvas import SIGNED, Picture, bare, counted

_MOST_MAPS, _MAPS_IN_A_ROW = 12, 4
_MOST_UNITS, _MOMENTS = 9, 6
_MOST_LABELS, _MOST_PIXELS = 24, 200


def weights(model: Network) -> Picture:
    """The strongest connections that involve a field, or of a plain network all its weights."""
    anatomy = Anatomy(model.contents)
    joints = anatomy.joints
    areas = np.array([field.area for field in anatomy.fields])[anatomy.field_of]
    (spatial,) = (areas[joints.row] * areas[joints.col] > 1).nonzero()
    if len(spatial) == 0:
        return _matrix(anatomy)
    shown = spatial[np.argsort(-abs(joints.data[spatial]), kind="stable")[:_MOST_MAPS]]
    rows = math.ceil(len(shown) / _MAPS_IN_A_ROW)
    picture = Picture(9, 0.5 + 2.3 * rows)
    for place, joint in enumerate(shown, 1):
        axes = picture.add_subplot(rows, min(len(shown), _MAPS_IN_A_ROW), place)
        source, target = joints.col[joint], joints.row[joint]
        values, meaning = _weight_map(anatomy, source, target)
        bar = picture.colorbar(_heat(bare(axes), values), shrink=0.8, format="%.2g")
        bar.ax.tick_params(labelsize=7)
        axes.set_title(f"{anatomy.name_of(source)} → {anatomy.name_of(target)}", fontsize=9)
        axes.set_xlabel(meaning, fontsize=8)
    picture.suptitle(f"Weights: {len(shown)} of {counted(len(spatial), 'connection')} of fields")
    return picture


def _weight_map(anatomy: Anatomy, source: int, target: int) -> tuple[NDArray[Any], str]:
    sources, targets = anatomy.cells_of(source), anatomy.cells_of(target)
    block = anatomy.links[targets.ravel()][:, sources.ravel()]
    if np.diff(block.indptr).max() <= 1 < targets.size:
        read = block.sum(axis=1).reshape(targets.shape)
        return read, "by target cell" if np.ptp(read) else f"{read[0, 0]:.2f} in every cell"
    middle = np.ravel_multi_index(tuple(side // 2 for side in targets.shape), targets.shape)
    read = block[[middle]].toarray().reshape(sources.shape)
    if targets.size == 1 or not read.any():
        return read, "by source cell"
    ys, xs = read.nonzero()
    window = read[max(ys.min() - 1, 0) : ys.max() + 2, max(xs.min() - 1, 0) : xs.max() + 2]
    return window, "what the middle cell reads"


def _matrix(anatomy: Anatomy) -> Picture:
    picture, joints = Picture(8, 4.5), anatomy.joints
    axes = picture.subplots()
    (targets, rows), (sources, columns) = (
        np.unique(units, return_inverse=True) for units in (joints.row, joints.col)
    )
    # Where many share a pixel, the strongest shows.
    height, width = (min(max(len(units), 1), _MOST_PIXELS) for units in (targets, sources))
    values, order = np.zeros((height, width)), np.argsort(abs(joints.data))
    pixels = rows * height // max(len(targets), 1), columns * width // max(len(sources), 1)
    values[pixels[0][order], pixels[1][order]] = joints.data[order]
    picture.colorbar(_heat(bare(axes), values, aspect="auto"), label="weight")
    if len(sources) <= _MOST_LABELS:
        axes.set_xticks(range(len(sources)), map(anatomy.name_of, sources), rotation=45, ha="right")
    if len(targets) <= _MOST_LABELS:
        axes.set_yticks(range(len(targets)), map(anatomy.name_of, targets))
    axes.set(title="Weights", xlabel=f"from ({len(sources):,})", ylabel=f"to ({len(targets):,})")
    return picture


def activity(model: Network, observation: Any, steps: int = SETTLE_STEPS) -> Picture:
    """The values of the neurons while one observation is held, from zero state."""
    if steps not in range(1, 1001):
        raise InputError(f"steps cannot be {steps!r}: give 1 to 1,000")
    anatomy, values = Anatomy(model.contents), _values_over_time(model, observation, steps)
    units = [(field, unit) for field in anatomy.fields for unit in field.units]
    spatial = [unit for field, unit in units if field.area > 1]
    single = [unit for field, unit in units if field.area == 1 and field.role != "input"]
    if (count := len(spatial)) > _MOST_UNITS:
        spatial = [spatial[place] for place in np.linspace(0, count - 1, _MOST_UNITS).astype(int)]
    heights = [1.0] * len(spatial) + [min(0.9 + 0.16 * len(single), 4)] * bool(single)
    picture, moments = (
        Picture(8.6, 0.7 + sum(heights), "compressed" if spatial and not single else "constrained"),
        _moments(steps),
    )
    grid = picture.add_gridspec(len(heights), len(moments), height_ratios=heights)
    limit = max(1.0, abs(values[:, anatomy.listing.inputs :]).max())
    for row, unit in enumerate(spatial):
        for column, step in enumerate(moments):
            axes = bare(picture.add_subplot(grid[row, column]))
            image = _heat(axes, values[step - 1, anatomy.cells_of(unit)], limit)
            if row == 0:
                axes.set_title(f"step {step}", fontsize=9)
            if column == 0:
                axes.set_ylabel(anatomy.name_of(unit), fontsize=9, rotation=0, ha="right")
    if single:
        axes = picture.add_subplot(grid[-1, :])
        cells = [anatomy.cells_of(unit)[0, 0] for unit in single]
        extent = 0.5, steps + 0.5, len(single) - 0.5, -0.5
        image = _heat(axes, values[:, cells].T, limit, aspect="auto", extent=extent)
        axes.set(xlabel="step", xticks=moments)
        if len(single) <= _MOST_LABELS:
            axes.set_yticks(range(len(single)), map(anatomy.name_of, single), fontsize=9)
        else:
            axes.set_ylabel("neuron")
    picture.colorbar(image, ax=picture.axes, fraction=0.03, aspect=30)
    picture.suptitle("Activity" + f": {len(spatial)} of {count} maps" * (count > len(spatial)))
    return picture


def _moments(steps: int) -> list[int]:
    return sorted(set(np.geomspace(1, steps, _MOMENTS).round().astype(int).tolist()))


def _values_over_time(model: Network, observation: Any, steps: int) -> NDArray[np.float32]:
    """(steps, cells): the scaled inputs, the neurons and the outputs."""
    network, given = model.developed, model.interface.inputs.flatten(observation)
    inputs, outputs = network.input_count, network.output_count
    values = np.zeros(inputs + outputs + 2 * model.neurons, np.float32)
    gauges, rows = gauges_for(model.interface.scaled(model.interface.input_scaling, None)), []
    for _ in range(steps):
        values[:inputs] = given
        single_step(network, gauges, values.view(SINGLE))()
        seen, answered, state = np.split(values, [inputs, inputs + outputs])
        rows.append(np.concatenate([seen, state[::2], answered]))
    return np.array(rows)


def _heat(axes: Axes, values: NDArray[Any], limit: float = 0, **options: Any) -> AxesImage:
    limit = limit or abs(values).max() or 1
    return axes.imshow(values, SIGNED, vmin=-limit, vmax=limit, interpolation="nearest", **options)
