"""Images: tell closed rings from open ones by cubical persistence. The images are generated."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ballast

generator = np.random.default_rng(0)


def make_image(is_open: bool) -> NDArray[np.float64]:
    """Return a noisy ring at a random position, with a gap at a random angle if `is_open`."""
    rows, columns = np.indices((32, 32)) - generator.uniform(12, 20, (2, 1, 1))
    pixels = (columns + 1j * rows) * np.exp(2j * np.pi * generator.random())
    image = np.exp(-((np.abs(pixels) - generator.uniform(6, 10)) ** 2) / 4)
    if is_open:
        image[np.abs(np.angle(pixels)) < 0.4] = 0
    return np.asarray(image + generator.normal(0, 0.1, image.shape))


y = np.arange(100) % 2 == 1
images = np.array([make_image(is_open) for is_open in y])

# A representation gives vectors, which any scikit-learn estimator accepts.
model = make_pipeline(
    ballast.Cubical(sets="superlevel", dimensions=[1]),
    ballast.LongestBars(length=3),
    StandardScaler(),
    LogisticRegression(),
)
print(f"held-out accuracy: {cross_val_score(model, images, y).mean():.2f}")
