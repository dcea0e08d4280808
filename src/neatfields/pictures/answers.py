"""Films of tasks with fixed questions: what a network is shown, and what it answers."""

import numpy as np

from neatfields.model import Network
from neatfields.network.trials import Phase, Trials
from neatfields.pictures.canvas import FAINT, INK, NEGATIVE, POSITIVE, Picture, bare
from neatfields.pictures.film import Film
from neatfields.tasks.large_square import LargeSquare
from neatfields.tasks.recall import Recall
from neatfields.tasks.vision import Classification, strongest_outputs
from neatfields.tasks.xor import Xor

_MOST_IMAGES, _MOST_SEQUENCES = 24, 8


def pointing(task: LargeSquare, network: Network) -> Film:
    responses = task.trials.responses(task.accepted(network))
    answers = np.column_stack(np.divmod(strongest_outputs(responses)[0], task.size))
    maps = responses[0, 0].T.reshape(-1, task.size, task.size)
    picture = Picture(4.4, 2.5)
    shown, answered = map(bare, picture.subplots(1, 2))
    shown.set_title("image", fontsize=10)
    answered.set_title("outputs, and the highest", fontsize=10)
    image = shown.imshow(task.scenes.images[0], "Greys")
    outputs = answered.imshow(maps[0], "Blues", vmin=maps.min(), vmax=maps.max())
    marks = [axes.plot([], [], "o", color=POSITIVE)[0] for axes in (shown, answered)]

    def show(frame: int) -> None:
        image.set_data(task.scenes.images[frame])
        outputs.set_data(maps[frame])
        for mark in marks:
            mark.set_data(answers[frame, 1:], answers[frame, :1])

    return Film(picture, [image, outputs, *marks], show, _MOST_IMAGES, 0.6)


def classifying(task: Classification, network: Network) -> Film:
    outputs = task.trials.responses(task.accepted(network))[0, 0].T
    images, labels = task.stimuli
    episodes = np.unique(np.linspace(0, len(labels) - 1, _MOST_IMAGES).astype(int))
    picture = Picture(4.4, 2.5)
    shown, answered = picture.subplots(1, 2)
    image = bare(shown).imshow(images[0], "Greys", vmin=0, vmax=1)
    bars = answered.bar(range(outputs.shape[1]), 0, color=NEGATIVE)
    (wanted,) = answered.plot([], [], "*", color=POSITIVE, markersize=12, clip_on=False)
    answered.set(xticks=range(len(bars)), ylim=(-1.1, 1.1), xlabel="output")
    answered.set_title("the star marks what is right", fontsize=9)

    def show(frame: int) -> None:
        episode = episodes[frame]
        image.set_data(images[episode])
        for bar, output in zip(bars, outputs[episode], strict=True):
            bar.set_height(output)
        label = labels[episode]
        wanted.set_data(*(([0], [1 - 2 * label]) if task.classes == 2 else ([label], [1])))

    return Film(picture, [image, *bars, wanted], show, len(episodes), 0.8)


def recalling(task: Recall, network: Network) -> Film:
    phases = task.trials.phases
    each_step = [Phase(phase.inputs, 1) for phase in phases for _ in range(phase.steps)]
    outputs = Trials(each_step).responses(task.accepted(network))[0, :, 0]
    reads = np.cumsum([phase.steps for phase in phases])[[phase.read for phase in phases]]
    steps, count = 1 + np.arange(len(outputs)), min(len(task.sequences), _MOST_SEQUENCES)
    picture, lines = Picture(5.5, 0.9 + 0.5 * count), []
    for episode, axes in enumerate(picture.subplots(count, sharex=True, squeeze=False)[:, 0]):
        heard = [phase.inputs[episode, 0] for phase in each_step]
        axes.fill_between(steps, heard, step="mid", color=FAINT, linewidth=0, label="heard")
        axes.plot(reads, -task.sequences[episode], "o", color=POSITIVE, label="wanted")
        lines += axes.plot([], [], color=INK, label="output")
        axes.set(ylim=(-1.5, 1.5), yticks=[])
    axes.set_xlabel("step")
    picture.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    ends = np.unique(np.linspace(1, len(steps), 60).astype(int))

    def show(frame: int) -> None:
        for episode, line in enumerate(lines):
            line.set_data(steps[: ends[frame]], outputs[: ends[frame], episode])

    return Film(picture, lines, show, len(ends), 0.08)


def answering(task: Xor, network: Network) -> Film:
    picture, side = Picture(3.4, 2.8), np.linspace(-0.25, 1.25, 61)
    task.accepted(network)
    answers = network.predict(np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2))
    axes = picture.subplots()
    mesh = axes.pcolormesh(side, side, answers.reshape(len(side), -1), cmap="Reds", vmin=0, vmax=1)
    axes.scatter(*task.trials.phases[0].inputs.T, color=INK)
    axes.set(xticks=[0, 1], yticks=[0, 1], xlabel="input 0", ylabel="input 1", aspect="equal")
    picture.colorbar(mesh, label="output")
    return Film(picture, [], lambda _: None, 1, 1)
