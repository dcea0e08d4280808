"""Land on the moon. Needs: pip install "gymnasium[box2d]"."""

import gymnasium

import neatfields as nf


def main(**settings):
    result = nf.evolve("gym:LunarLander-v3", progress=True, **settings)
    environment = gymnasium.make("LunarLander-v3")  # render_mode="human" shows it
    observation, _ = environment.reset()
    total, over = 0.0, False
    while not over:
        action = result.task.act(result.best, observation)
        observation, reward, terminated, truncated, _ = environment.step(action)
        total, over = total + reward, terminated or truncated
    print(f"Mean return {result.best_fitness:.0f} in validation, and {total:.0f} in a new episode.")
    return result


if __name__ == "__main__":
    main(seconds=600).best.save("lander.json")
