"""Graphs: tell two random graph models apart. The graphs are generated."""

import networkx as nx
import numpy as np
from sklearn.model_selection import train_test_split

import ballast

generator = np.random.default_rng(0)
graphs, y = [], []
for vertex_count in generator.integers(30, 50, size=40).tolist():
    # The two graphs of a pair have the same numbers of vertices and edges.
    scale_free = nx.barabasi_albert_graph(vertex_count, 2, seed=generator)
    uniform = nx.gnm_random_graph(vertex_count, scale_free.number_of_edges(), seed=generator)
    graphs += [scale_free, uniform]
    y += ["scale-free", "uniform"]

train, test, y_train, y_test = train_test_split(graphs, y, stratify=y, random_state=0)

# To choose the stages yourself, pass for example pipeline=[ballast.GraphPersistence()].
model = ballast.EnsembleClassifier().fit(train, y_train)
print([stage["type"] for stage in model.pipeline_])
print(f"held-out accuracy: {model.score(test, y_test):.2f}")
