"""A film of a Gymnasium episode, as its environment renders it."""

from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np

from neatfields.errors import InputError
from neatfields.model import Network
from neatfields.pictures.canvas import Picture
from neatfields.pictures.film import Film
from neatfields.problems.gym import GymTask

_MOST_FRAMES = 200


def playing(task: GymTask, network: Network) -> Film:
    """The first validation episode."""
    with ExitStack() as stack:
        stack.callback(task.close)
        environment = task.make(render_mode="rgb_array")
        if environment is not task.source:
            stack.callback(environment.close)
        if environment.render_mode != "rgb_array" or not isinstance(environment, gymnasium.Env):
            raise InputError('a replay needs one environment, made with render_mode="rgb_array"')
        try:
            frames, stride = _frames(task, environment, network.copy())
        except (gymnasium.error.DependencyNotInstalled, NotImplementedError) as error:
            raise InputError(f"{task.name} cannot render. {error}") from None

    images, returns = zip(*frames, strict=True)
    height, width = images[0].shape[:2]
    picture = Picture(4, 4 * height / width, layout=None)
    axes = picture.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    image = axes.imshow(images[0], interpolation_stage="data")
    caption = axes.text(0.02, 0.98, "", va="top", transform=axes.transAxes, backgroundcolor="white")

    def show(frame: int) -> None:
        image.set_data(images[frame])
        caption.set_text(f"return {returns[frame]:,.0f}")

    pace = stride / environment.metadata.get("render_fps", 10)
    return Film(picture, [image, caption], show, len(frames), min(max(pace, 0.02), 0.2))


def _frames(
    task: GymTask, environment: Any, network: Network
) -> tuple[list[tuple[Any, float]], int]:
    """Evenly spaced images with the return so far, and the steps between them."""
    observation, _ = environment.reset(seed=task.episode_seed(0))
    frames, stride, total = [(np.array(environment.render()), 0.0)], 1, 0.0
    for step in range(1, task.step_limit + 1):
        observation, reward, *ends, _ = environment.step(task.act(network, observation))
        total += float(reward)
        if step % stride == 0 or any(ends):
            frames.append((np.array(environment.render()), total))
        if any(ends):
            break
        if len(frames) > _MOST_FRAMES:
            frames, stride = frames[::2], 2 * stride
    return frames, stride
