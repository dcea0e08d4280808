"""The arm task in its plain form, compiled: one network and one episode at a time."""

import math

import numpy as np
from numba import njit


@njit
def _step(networks, index, inputs, state, outputs):
    first, end = networks.first_row[index], networks.first_row[index + 1]
    neurons = end - first - len(outputs)
    for place in range(end - first):
        row = first + (place + len(outputs)) % (end - first)
        total = networks.biases[row]
        for link in range(networks.first_link[2 * row], networks.first_link[2 * row + 1]):
            total += networks.weights[link] * inputs[networks.sources[link]]
        for link in range(networks.first_link[2 * row + 1], networks.first_link[2 * row + 2]):
            total += networks.weights[link] * state[networks.sources[link]]
        if place < neurons:
            state[2 * place + 1] = math.tanh(total)
        else:
            outputs[place - neurons] = math.tanh(total)
    for neuron in range(neurons):
        state[2 * neuron] = state[2 * neuron + 1]


@njit
def _side(xs, ys, segment, point):
    along, across = xs[segment + 1] - xs[segment], ys[segment + 1] - ys[segment]
    return along * (ys[point] - ys[segment]) - across * (xs[point] - xs[segment])


@njit
def _is_allowed(angles, xs, ys):
    heading = 0.0
    for joint in range(len(angles)):
        heading += angles[joint]
        xs[joint + 1] = xs[joint] + math.cos(heading) / len(angles)
        ys[joint + 1] = ys[joint] + math.sin(heading) / len(angles)
        if xs[joint + 1] + abs(ys[joint + 1]) < 0:
            return False
    for one in range(len(angles)):
        for other in range(one + 2, len(angles)):
            if (
                _side(xs, ys, one, other) * _side(xs, ys, one, other + 1) < -1e-24
                and _side(xs, ys, other, one) * _side(xs, ys, other, one + 1) < -1e-24
            ):
                return False
    return True


@njit
def fitness(networks, goals, segments):
    totals = np.zeros(len(networks.first_row) - 1)
    limits = np.full(segments, math.pi / 2)
    limits[0] = 0.75 * math.pi
    inputs, outputs = np.zeros(2 + segments, np.float32), np.zeros(segments, np.float32)
    xs, ys = np.zeros(segments + 1), np.zeros(segments + 1)
    for index in range(len(totals)):
        for goal_x, goal_y in goals:
            state = np.zeros(
                2 * (networks.first_row[index + 1] - networks.first_row[index]), np.float32
            )
            angles, tried, x, y = np.zeros(segments), np.zeros(segments), 1.0, 0.0
            for step in range(1, 101):
                inputs[0], inputs[1] = (goal_x - x) / 2, (goal_y - y) / 2
                for joint in range(segments):
                    inputs[2 + joint] = angles[joint] / limits[joint]
                _step(networks, index, inputs, state, outputs)
                for joint in range(segments):
                    turned = angles[joint] + outputs[joint] * (math.pi / 20)
                    tried[joint] = turned if abs(turned) <= limits[joint] else angles[joint]
                if _is_allowed(tried, xs, ys):
                    angles, tried, x, y = tried, angles, xs[-1], ys[-1]
                squared = (goal_x - x) ** 2 + (goal_y - y) ** 2
                totals[index] += (4 - squared) / 20
                if squared <= 1e-4:
                    totals[index] += 201 - step
                    break
    return totals**2
