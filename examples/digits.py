"""Classify scikit-learn's 8x8 digits."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from neatfields.sklearn import NeatClassifier


def main(**parameters):
    rows, new_rows, labels, new_labels = train_test_split(
        *load_digits(return_X_y=True), random_state=0
    )
    classifier = NeatClassifier(random_state=0, **parameters).fit(rows, labels)
    print(f"Accuracy on new digits: {classifier.score(new_rows, new_labels):.1%}")
    return classifier


if __name__ == "__main__":
    main()
