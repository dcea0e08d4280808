"""Networks learn the game of 21 from each other: take 1 to 3 sticks, and the last stick wins."""

import numpy as np

import neatfields as nf

STICKS = 21
PILES = np.eye(STICKS + 1)


def first_player_wins(players, sticks):
    turn = 0
    while (sticks := sticks - 1 - players[turn].step(PILES[sticks]).argmax()) > 0:
        turn = 1 - turn
    return turn == 0


def main(generations=150, rounds=8):
    generator = np.random.default_rng(0)
    search = nf.Search(inputs=STICKS + 1, outputs=3, recurrent=False, seed=0)
    for _ in range(generations):
        networks = search.ask()
        wins = np.zeros(len(networks))
        for _ in range(rounds):
            for one, other in generator.permutation(len(networks)).reshape(-1, 2):
                sticks = generator.integers(1, STICKS + 1)
                wins[one] += first_player_wins((networks[one], networks[other]), sticks)
                wins[other] += first_player_wins((networks[other], networks[one]), sticks)
        search.tell(wins)
    # Wins against other generations' rivals do not compare, so the last winner is the one to keep.
    champion = networks[wins.argmax()]
    winnable = [sticks for sticks in range(1, STICKS + 1) if sticks % 4]
    right = sum(champion.step(PILES[sticks]).argmax() + 1 == sticks % 4 for sticks in winnable)
    print(f"The champion makes the perfect move in {right} of {len(winnable)} winnable positions.")
    return champion


if __name__ == "__main__":
    main()
