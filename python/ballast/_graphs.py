"""Conversion of NetworkX graphs and adjacency matrices."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ._formats import is_networkx_graph, is_sparse, to_real_array
from ._items import Graph

_EDGE_PREFIX = "edge."
_WEIGHT_AXIS = _EDGE_PREFIX + "weight"

_Records = Sequence[Mapping[Any, Any]]


def _list_numeric_attributes(records: _Records) -> list[str]:
    """Return the axis names of the numeric attributes that all `records` have."""
    axes: list[str] = []
    for name, value in records[0].items() if records else ():
        array = np.asarray(value, dtype=None if isinstance(value, np.ndarray) else object)
        is_numeric = array.ndim < 2 and all(isinstance(x, Real | np.bool_) for x in array.flat)
        if is_numeric and isinstance(name, str) and all(name in data for data in records):
            axes += [f"{name}{i + 1}" for i in range(array.size)] if array.ndim else [name]
    return axes


def _is_weighted(matrix: Any) -> bool:
    return bool((matrix != 0).sum() != (matrix == 1).sum())


def list_axes(graphs: Sequence[Any]) -> list[str]:
    """Return the axis names of the vertex attributes and edge attributes of `graphs`."""
    if any(is_sparse(graph) and _is_weighted(graph.tocsr(copy=True)) for graph in graphs):
        return [_WEIGHT_AXIS]
    graphs = [graph for graph in graphs if is_networkx_graph(graph)]
    vertices = [data for graph in graphs for data in graph.nodes.values()]
    edges = [data for graph in graphs for *_, data in graph.edges(data=True)]
    axes = [axis for axis in _list_numeric_attributes(vertices) if not _is_edge_axis(axis)]
    return axes + [_EDGE_PREFIX + axis for axis in _list_numeric_attributes(edges)]


def _is_edge_axis(axis: str) -> bool:
    return axis.startswith(_EDGE_PREFIX)


def _find_attribute(records: _Records, axis: str) -> list[Any] | None:
    """Return the attribute `axis` of each record. `name3` is the third element of `name`."""
    if all(axis in data for data in records):
        return [data[axis] for data in records]
    for length in range(len(axis) - 1, len(axis.rstrip("0123456789")) - 1, -1):
        name, position = axis[:length], int(axis[length:])
        if position > 0 and all(np.size(data.get(name, ())) >= position for data in records):
            return [data[name][position - 1] for data in records]
    return None


def _stack_columns(columns: Sequence[Any]) -> Any:
    return np.array(columns, float).T if columns else None


def _convert_networkx_graph(graph: Any, axes: Sequence[str]) -> tuple[Any, ...]:
    if graph.is_directed():
        raise ValueError("the graph is directed; convert it with to_undirected()")
    indices = {vertex: index for index, vertex in enumerate(graph)}
    edges = np.array([(indices[u], indices[v]) for u, v in graph.edges()], dtype=np.int64)
    vertex_records = list(graph.nodes.values())
    edge_records = [data for *_, data in graph.edges(data=True)]
    vertex_columns, edge_columns = [], []
    for axis in axes:
        if _is_edge_axis(axis):
            # A missing edge attribute is an error only in a stage that reads it.
            column = _find_attribute(edge_records, axis.removeprefix(_EDGE_PREFIX))
            edge_columns.append([np.nan] * len(edges) if column is None else column)
        elif (column := _find_attribute(vertex_records, axis)) is not None:
            vertex_columns.append(column)
        else:
            raise ValueError(f"expected the attribute {axis!r} on every vertex")
    attributes = _stack_columns(vertex_columns), _stack_columns(edge_columns)
    return len(indices), edges.reshape(-1, 2), *attributes


def _convert_adjacency_matrix(matrix: Any, axes: Sequence[str]) -> tuple[Any, ...]:
    matrix = matrix.tocsr(copy=True) if is_sparse(matrix) else to_real_array(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"expected a square adjacency matrix, got the shape {matrix.shape}")
    if _WEIGHT_AXIS not in axes and _is_weighted(matrix):
        raise ValueError(
            "an adjacency matrix must contain only 0 and 1, unless the training items are sparse "
            "matrices with edge weights; pass `matrix != 0`"
        )
    if (matrix != matrix.T).sum() > 0:
        raise ValueError("the adjacency matrix is not symmetric, or contains NaN")
    rows, columns = matrix.nonzero()
    weights = np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.empty(0)
    missing = np.full(len(rows), np.nan)
    values = [weights if axis == _WEIGHT_AXIS else missing for axis in filter(_is_edge_axis, axes)]
    return matrix.shape[0], np.column_stack((rows, columns)), None, _stack_columns(values)


def convert_graph(graph: Any, axes: Sequence[str]) -> tuple[Any, ...]:
    """Return (vertex count, edges, vertex attributes, edge attributes)."""
    if isinstance(graph, Graph):
        return graph.vertex_count, graph.edges, graph.attributes, graph.edge_attributes
    if is_networkx_graph(graph):
        return _convert_networkx_graph(graph, axes)
    return _convert_adjacency_matrix(graph, axes)
