# The config of `ballast init` for graphs, under the paper's protocol. For graphs with continuous
# attributes, `init` adds a stage each for those of the vertices and of the edges.
extends: ../paper/graphs.yaml
pipeline:
  - {type: weisfeiler_lehman}
  - {type: vertices, times: ~, neighbourhood: true, structure: true, hops: [2]}
  - {type: graph_persistence, function: degree, parts: [Ord0, Rel1, Ext0], keep_flat: true}
  - {type: birth_persistence}
model: ensemble
select: ~
