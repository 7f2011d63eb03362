"""scikit-learn's search over 7 widths x 5 rates x 5 folds, as a process to be timed whole.

Usage: grid_search.py TABLE.csv TARGET EPOCHS. Every fit runs all its epochs, on the 64% of the rows
that mlpsweep's `cv5` trains on. Prints the best config's share misclassified.
"""

import sys
import warnings

import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WIDTHS = [2, 4, 8, 16, 32, 64, 128]
RATES = [0.001, 0.003, 0.01, 0.03, 0.1]


def search(net, **options):
    name = type(net).__name__.lower()
    grid = {f"{name}__hidden_layer_sizes": WIDTHS, f"{name}__learning_rate_init": RATES}
    return GridSearchCV(make_pipeline(StandardScaler(), net), grid, n_jobs=-1, **options)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    x, epochs = pd.read_csv(sys.argv[1]), int(sys.argv[3])
    y = x.pop(sys.argv[2])
    folds = [
        (train_test_split(rest, test_size=0.2, random_state=0)[0], test)
        for rest, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y)
    ]
    net = MLPClassifier(alpha=0, batch_size=32, max_iter=epochs, n_iter_no_change=epochs)
    print(1 - search(net, cv=folds, refit=False).fit(x.to_numpy(), y.to_numpy(str)).best_score_)
