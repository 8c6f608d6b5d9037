"""The k-NN estimate straight from its definition, one point at a time."""

import numpy as np

POWERS = {"l1": 1, "l2": 2, "linf": np.inf}
AREAS = {"l1": 2, "l2": np.pi, "linf": 4}


def cells(samples, points, k, metric="l2", standardize=False, without=None):
    """The votes (M, n) and the volumes (n,). `without` names a row to leave out for each point."""
    scale = samples.scale(standardize)
    distances = np.linalg.norm((points[:, None] - samples.points) / scale, POWERS[metric], axis=2)
    if without is not None:
        distances[np.arange(len(points)), without] = np.inf
    k = min(k, len(samples) - (without is not None))
    radius = np.sort(distances, axis=1)[:, k - 1 : k]
    room = 9e-16 * (radius + np.abs(points / scale).sum(axis=1, keepdims=True))
    inside, tied = distances < radius - room, np.abs(distances - radius) <= room
    shares = inside + tied * ((k - inside.sum(axis=1)) / tied.sum(axis=1))[:, None]
    radius = np.where(radius > room, radius, 0)[:, 0]
    volume = 2 * radius if samples.dimensions == 1 else AREAS[metric] * radius**2
    return (shares @ np.eye(len(samples.classes))[samples.codes]).T, volume * scale.prod()


def answers(samples, points, k, metric="l2", priors=None, standardize=False):
    """The density, the posterior and the decision."""
    votes, volume = cells(samples, points, k, metric, standardize)
    shares = votes / np.maximum(samples.counts, 1)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        density = np.where(votes > 0, shares / volume, 0)
    joint = votes if priors is None else shares * np.array(priors)[:, None]
    joint = np.where(joint.any(axis=0), joint, 1)
    leading = joint >= joint.max(axis=0) * (1 - 1e-10)
    winner = np.where(leading.sum(axis=0) == 1, leading.argmax(axis=0), -1)
    return density, joint / joint.sum(axis=0), winner
