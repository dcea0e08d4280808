"""Films of the cart and of the arm, from the tasks' own simulations."""

import numpy as np
from matplotlib.patches import Rectangle

from neatfields.model import Network
from neatfields.pictures.canvas import FAINT, INK, NEGATIVE, POSITIVE, Picture
from neatfields.pictures.film import Film
from neatfields.tasks import cart
from neatfields.tasks.arm import Reaching
from neatfields.tasks.poles import Balancing

_CART_STEPS, _STEPS_PER_FRAME = 400, 2
_MOST_TARGETS = 5


def balancing(task: Balancing, network: Network) -> Film:
    motions = task.motions(network, _CART_STEPS)
    times = np.arange(len(motions)) * cart.TIME_STEP * cart.STEPS_PER_ACTION
    picture = Picture(4.4, 2.8)
    scene, trace = picture.subplots(2, height_ratios=[1.3, 1])
    reach = min(max(abs(motions[:, 0]).max() + 0.4, 1.6), cart.TRACK_LIMIT + 0.4)
    scene.set(xlim=(-reach, reach), ylim=(-0.2, 1.05), aspect="equal")
    scene.set_axis_off()
    scene.plot([-cart.TRACK_LIMIT, cart.TRACK_LIMIT], [-0.15, -0.15], "|-", color=FAINT)
    body = scene.add_patch(Rectangle((0, -0.14), 0.5, 0.14, color=INK))
    lengths = 2 * np.array([cart.LONG_HALF_LENGTH, cart.SHORT_HALF_LENGTH])[: task.poles]
    angles, poles = motions[:, 2::2], []
    for pole, colour in enumerate((POSITIVE, NEGATIVE)[: task.poles]):
        poles += scene.plot([], [], color=colour, linewidth=2.5)
        trace.plot(times, np.degrees(angles[:, pole]), color=colour, linewidth=1)
    trace.set(xlabel="seconds", ylabel="degrees")
    now = trace.axvline(0, color=INK, linewidth=1)

    def show(frame: int) -> None:
        step = min(frame * _STEPS_PER_FRAME, len(motions) - 1)
        body.set(x=motions[step, 0] - 0.25)
        now.set_xdata([times[step]] * 2)
        for line, length, angle, hinge in zip(
            poles, lengths, angles[step], (-0.1, 0.1), strict=False
        ):
            x = motions[step, 0] + hinge * (task.poles - 1)
            line.set_data([x, x + length * np.sin(angle)], [0, length * np.cos(angle)])

    frames = len(motions) // _STEPS_PER_FRAME + 1
    return Film(picture, [body, *poles, now], show, frames, _STEPS_PER_FRAME * times[1])


def reaching(task: Reaching, network: Network) -> Film:
    picture = Picture(2.8, 2.8)
    scene = picture.subplots()
    scene.set(xlim=(-0.9, 1.1), ylim=(-1, 1), aspect="equal")
    scene.set_axis_off()
    goals, moments = task.arm.goals[:_MOST_TARGETS], []
    scene.plot(*goals.T, "o", color=FAINT, fillstyle="none")
    for target, goal in enumerate(goals):
        bones = np.exp(1j * task.poses(network, target).cumsum(axis=1)) / task.segments
        joints = np.pad(bones.cumsum(axis=1), ((0, 0), (1, 0)))
        scene.plot(joints[:, -1].real, joints[:, -1].imag, color=FAINT, linewidth=0.6)
        moments += [(pose, goal) for pose in [*joints, *[joints[-1]] * 5]]
    (mark,) = scene.plot([], [], "o", color=POSITIVE, markersize=7)
    (arm,) = scene.plot([], [], ".-", color=NEGATIVE, linewidth=2, markersize=7)

    def show(frame: int) -> None:
        pose, goal = moments[frame]
        arm.set_data(pose.real, pose.imag)
        mark.set_data(goal[:1], goal[1:])

    return Film(picture, [mark, arm], show, len(moments), 0.05)
