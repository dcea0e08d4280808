"""Play Breakout from its 10x10x4 image, as an input field. Needs: pip install minatar."""

from minatar.gym import BaseEnv

import neatfields as nf


def breakout():
    return BaseEnv("breakout", use_minimal_action_set=True)


def main(**settings):
    task = nf.task(breakout, steps=1000)
    result = nf.evolve(task, progress=True, **settings)
    print(f"Mean score {result.best_fitness:.1f} in validation, by {result.best}")
    return result


if __name__ == "__main__":
    main(seconds=600, workers=2)
