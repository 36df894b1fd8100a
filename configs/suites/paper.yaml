# The paper's experiments, the baselines and the `best` configs, with the published figures.
#
#     ballast run configs/suites/paper.yaml --data-dir data --out results/paper
#     ballast table results/paper
#
# The kernels on Orbit5K take far longer than the rest: run paper/orbit5k-kernels.yaml separately.
suite:
  orbit5k:
    config: ../paper/orbit5k.yaml
    set: &five_draws ["sweep.seed=[1, 2, 3, 4, 5]", evaluation.repeats=2]
  graphs: ../paper/graphs.yaml
  graphs-vectors: {config: ../paper/graphs-vectors.yaml, set: [evaluation.repeats=1]}
  timeseries: ../paper/timeseries.yaml
  aml: ../paper/aml.yaml
  aml-tube4: ../paper/aml-tube4.yaml
  aml-20: ../paper/aml-20.yaml
  crohn: ../paper/crohn.yaml
  torus-sphere: ../paper/torus-sphere.yaml
  point-processes:
    config: ../paper/point-processes.yaml
    set: ["sweep.seed=[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"]
  timings: ../paper/timings.yaml
  timings-graphs: ../paper/timings-graphs.yaml
  best-orbit5k-cech: {config: ../best/orbit5k-cech.yaml, set: *five_draws}
  best-orbit5k-topology: {config: ../best/orbit5k-topology.yaml, set: *five_draws}
  best-orbit5k-points: {config: ../best/orbit5k-points.yaml, set: *five_draws}
  best-graphs:
    config: ../best/graphs.yaml
    set:
      - >-
        sweep.dataset.path=[graphs/MUTAG, graphs/DHFR, graphs/PROTEINS, graphs/COX2,
        graphs/IMDB-BINARY, graphs/IMDB-MULTI]
  best-collab:
    config: ../best/graphs.yaml
    set: [dataset.path=graphs/COLLAB, evaluation.repeats=1]
  best-timeseries: ../best/timeseries.yaml
  best-crohn: ../best/crohn.yaml
  best-bags: ../best/bags.yaml
  figure1: ../paper/torus-diagrams.yaml
  figure2: ../paper/torus-sphere-clouds.yaml
  figure3: ../paper/best-rectangle.yaml
  figure4: ../paper/boosting-rectangles.yaml
  figure5a: ../paper/noise-distance.yaml
  figure5b: ../paper/noise-accuracy.yaml
  figure6a: ../paper/point-process-clouds.yaml
  figure6b: {config: ../paper/point-processes.yaml, set: [model.rounds=3, evaluation.repeats=1]}
  figure7: ../paper/orbit-clouds.yaml
  rademacher: ../paper/rademacher.yaml
  rademacher-mass: ../paper/rademacher-mass.yaml
  manifold-points: ../paper/manifold-points.yaml
  diagram-limit: ../paper/diagram-limit.yaml

tables:
  table1:
    title: "Orbit5K: accuracy (%)"
    source: Table 1 of arXiv:2303.08456
    note: >-
      Five draws of 1000 generated clouds in each of five classes, with two 70/30 splits of each;
      the deviation is over the draws.
    pool: true
    heading: Method
    rows:
      - {name: Scale-space kernel}
      - {name: Weighted Gaussian kernel}
      - {name: Sliced Wasserstein kernel}
      - {name: Fisher kernel}
      - {name: PersLay}
      - {name: Persformer}
      - {name: "BBA, the paper's method", member: orbit5k}
      - {name: Majority class, member: orbit5k, metric: majority_accuracy}
      - {name: Trees on Cech diagrams, member: best-orbit5k-cech}
      - {name: "Trees on those and diagrams of the distance to measure", member: best-orbit5k-topology}
      - {name: "Trees on Cech diagrams and the raw points (not comparable)", member: best-orbit5k-points}
    columns:
      - name: Accuracy
        published:
          [72.38 ± 2.4, 76.63 ± 0.7, 83.6 ± 0.9, 85.9 ± 0.8, 87.7 ± 1.0, 91.2 ± 0.8, 83.3 ± 0.5,
           ~, ~, ~, ~]
      - {name: Ballast}

  table2:
    title: "Graphs: accuracy (%) of the paper's method and its published rivals"
    source: Table 2 of arXiv:2303.08456
    note: >-
      Ballast: stratified 10-fold cross-validation, 10 repeats. The script that the paper's authors
      published scores one random 90/10 split by weighted F1.
    heading: Dataset
    if_absent: &fetch_graphs "'ballast fetch graphs/MUTAG' gets a set, and likewise the others."
    mean: true
    rows: &graph_sets
      - {name: MUTAG, where: {dataset.path: graphs/MUTAG}}
      - {name: DHFR, where: {dataset.path: graphs/DHFR}}
      - {name: PROTEINS, where: {dataset.path: graphs/PROTEINS}}
      - {name: COX2, where: {dataset.path: graphs/COX2}}
      - {name: IMDB-BINARY, where: {dataset.path: graphs/IMDB-BINARY}}
      - {name: IMDB-MULTI, where: {dataset.path: graphs/IMDB-MULTI}}
      - {name: COLLAB, where: {dataset.path: graphs/COLLAB}}
    columns:
      - {name: SV, published: [88.3, 78.4, 72.6, 78.4, 72.9, 50.3, ~]}
      - {name: RetGK, published: [90.3, 81.5, 75.8, 80.1, 71.9, 47.7, 81.0]}
      - {name: FGSD, published: [92.1, ~, 73.4, ~, 73.6, 52.4, 80.0]}
      - {name: GCNN, published: [86.7, ~, 76.3, ~, 73.1, 50.3, 79.6]}
      - {name: GIN, published: [89, ~, 74.8, ~, 74.3, 52.1, 80.1]}
      - {name: PersLay, published: [89.8, 80.3, 75.9, 80.9, 71.2, 48.8, 76.4]}
      - &graphs_p {name: P, published: [79.2, 70.9, 65.4, 76.0, 54.0, 36.3, ~]}
      - {name: MP, published: [86.1, 81.7, 67.5, 79.9, 68.7, 46.9, ~]}
      - &graphs_atol {name: ATOL, published: [88.3, 82.7, 71.4, 79.4, 74.8, 47.8, 88.3]}
      - &graphs_bba {name: BBA, published: [90.4, 80.5, 74.7, 81.2, 69.4, 46.7, 69.6]}
      - {name: paper/graphs, member: graphs}

  best-graphs:
    title: "Graphs: accuracy (%) of the paper's method and of the ensemble"
    source: Table 2 of arXiv:2303.08456
    note: Stratified 10-fold cross-validation, 10 repeats; best/graphs on COLLAB has one.
    heading: Dataset
    if_absent: *fetch_graphs
    mean: true
    rows: *graph_sets
    columns:
      - {name: Majority class, member: graphs, metric: majority_accuracy, spread: false}
      - *graphs_bba
      - {name: paper/graphs, member: graphs}
      - *graphs_atol
      - {name: best/graphs, member: [best-graphs, best-collab]}
      - {name: best minus paper, member: [best-graphs, best-collab], against: {member: graphs}}

  graph-baselines:
    title: "Graphs: accuracy (%) of vectors under a forest"
    source: Table 2 of arXiv:2303.08456
    note: >-
      Stratified 10-fold cross-validation, once. P is the better of images and landscapes, under
      XGBoost.
    heading: Dataset
    if_absent: *fetch_graphs
    mean: true
    rows: *graph_sets
    columns:
      - *graphs_p
      - {name: Images, member: graphs-vectors, where: {model.representation: image}}
      - {name: Landscapes, member: graphs-vectors, where: {model.representation: grid_landscape}}
      - *graphs_atol
      - {name: ATOL, member: graphs-vectors, where: {model.representation: atol}}

  table3:
    title: "Time series: accuracy (%) of the paper's method and its published rivals"
    source: Table 3 of arXiv:2303.08456
    note: &series_protocol The archive's split, ten seeds.
    heading: Dataset
    if_absent: &fetch_series "'ballast fetch timeseries/Epilepsy' gets a set, and likewise the others."
    rows: &series_sets
      - {name: Epilepsy, where: {dataset.path: timeseries/Epilepsy}}
      - {name: RacketSports, where: {dataset.path: timeseries/RacketSports}}
      - {name: SelfRegulationSCP1, where: {dataset.path: timeseries/SelfRegulationSCP1}}
      - {name: SelfRegulationSCP2, where: {dataset.path: timeseries/SelfRegulationSCP2}}
      - {name: FingerMovements, where: {dataset.path: timeseries/FingerMovements}}
      - {name: StandWalkJump, where: {dataset.path: timeseries/StandWalkJump}}
      - {name: Heartbeat, where: {dataset.path: timeseries/Heartbeat}}
    columns:
      - {name: CMFM, published: [99.9, 80.9, 82, 48.3, 50.1, 36.3, 76.8]}
      - {name: LCEM, published: [98.6, 94.1, 83.9, 55.0, 59.0, 40, 76.1]}
      - {name: XGBM, published: [97.8, 92.8, 82.9, 48.3, 53.0, 33.3, 69.3]}
      - {name: RFM, published: [98.6, 92.1, 82.6, 47.8, 56.0, 46.7, 80]}
      - {name: MLSTM-FCN, published: [96.4, 88.2, 86.7, 52.2, 61.0, 46.7, 71.4]}
      - {name: ED, published: [66.7, 86.8, 77.1, 48.3, 55.0, 20, 62]}
      - {name: DTW, published: [97.8, 84.2, 77.5, 53.9, 53.0, 33.3, 71.7]}
      - &series_bba {name: BBA, published: [92.8, 73.7, 77.5, 56.0, 58.0, 46.7, 73.7]}
      - {name: paper/timeseries, member: timeseries}

  best-timeseries:
    title: "Time series: accuracy (%) of the paper's method and of the ensemble"
    source: Table 3 of arXiv:2303.08456
    note: *series_protocol
    heading: Dataset
    if_absent: *fetch_series
    rows: *series_sets
    columns:
      - {name: Majority class, member: timeseries, metric: majority_accuracy, spread: false}
      - *series_bba
      - {name: paper/timeseries, member: timeseries}
      - {name: Best baseline, published: [99.9, 94.1, 86.7, 55.0, 61.0, 46.7, 80]}
      - {name: best/timeseries, member: best-timeseries}
      - {name: best minus paper, member: best-timeseries, against: {member: timeseries}}

  aml:
    title: Acute myeloid leukaemia, by the paper's method (%)
    source: section 4.2 of arXiv:2303.08456
    note: The paper does not say which F1 it reports.
    heading: Data
    rows:
      - name: FlowCAP-II, 359 subjects; ten 50/50 splits
        member: aml
        if_absent: Its data is FlowRepository FR-FCM-ZZYA; configs/paper/aml.yaml gives the layout.
      - name: "Subset: 357 subjects, 2500 of their events each; ten 50/50 splits"
        member: aml-tube4
        if_absent: configs/paper/aml-tube4.yaml describes the subset.
      - name: "Subset: 20 subjects, 500 of their events each; 5 folds, 10 repeats"
        member: aml-20
        if_absent: The 20 subjects come with the R package CytoDx.
    columns:
      - {name: F1, published: [98.9, ~, ~]}
      - {name: Weighted F1, metric: f1_weighted}
      - {name: F1 of AML, metric: f1}
      - {name: Accuracy}
      - {name: Majority class, metric: majority_accuracy, spread: false}

  other:
    title: "Other data: accuracy (%)"
    source: section 3.3 of arXiv:2303.08456
    heading: Data
    rows:
      - {name: "Torus and sphere, noise 0", member: torus-sphere, where: {dataset.noise: 0}}
      - {name: "Torus and sphere, noise 1", member: torus-sphere, where: {dataset.noise: 1}}
      - {name: "Torus and sphere, noise 4", member: torus-sphere, where: {dataset.noise: 4}}
      - {name: Poisson and Ginibre, member: point-processes, where: {seed: 1}}
      - {name: "Poisson and Ginibre, seeds 1 to 10", member: point-processes, pool: true}
      - name: Crohn's disease
        member: crohn
        if_absent: &crohn_source The Crohn's cohort is FlowRepository FR-FCM-ZYVH.
      - {name: Crohn's disease, member: best-crohn, if_absent: *crohn_source}
      - name: Musk1
        member: best-bags
        where: {dataset.path: bags/Musk1/clean1.data}
        if_absent: &bags_source configs/best/bags.yaml names the files of the bags.
      - name: Elephant
        member: best-bags
        where: {dataset.path: bags/Elephant/elephant.csv}
        if_absent: *bags_source
    columns:
      - name: Config
        text: [paper/torus-sphere, paper/torus-sphere, paper/torus-sphere, paper/point-processes,
               paper/point-processes, paper/crohn, best/crohn, best/bags, best/bags]
      - name: Protocol
        text: [generated; ten 50/50 splits, generated; ten 50/50 splits, generated; ten 50/50 splits,
               generated; ten 400/200 splits, each seed generates new clouds,
               &ten_by_ten "10 folds, 10 repeats", *ten_by_ten, *ten_by_ten, *ten_by_ten]
      - {name: Majority class, metric: majority_accuracy, spread: false}
      - {name: BBA, published: [~, ~, ~, about 94, about 94, ~, ~, ~, ~]}
      - {name: Ballast}

  table4:
    title: "Torus against sphere: seconds to fit"
    source: Table 4 of arXiv:2303.08456
    note: &timing_protocol >-
      Ballast's are the fastest of three tasks whose diagrams are computed, testing included; smooth
      and exhaustive fit one weak learner, and its logistic regression has a fixed penalty. The
      published times are of the authors' code on their machine.
    heading: Training clouds, points
    member: timings
    metric: seconds
    rows:
      - {name: "500, 100", where: {dataset.per_class: 278, dataset.classes.torus.points: 100}}
      - {name: "3000, 100", where: {dataset.per_class: 1667, dataset.classes.torus.points: 100}}
      - {name: "500, 500", where: {dataset.per_class: 278, dataset.classes.torus.points: 500}}
      - {name: "3000, 500", where: {dataset.per_class: 1667, dataset.classes.torus.points: 500}}
      - {name: "500, 2000", where: {dataset.per_class: 278, dataset.classes.torus.points: 2000}}
      - {name: "3000, 2000", where: {dataset.per_class: 1667, dataset.classes.torus.points: 2000}}
    columns:
      - {name: Smooth, published: [143.0, 139.5, 136.8, 139.2, 147.4, 149.7]}
      - {name: Smooth, where: {model: smooth}}
      - {name: Exhaustive, published: [18.7, 97.6, 31.8, 180.1, 66.6, 343.9]}
      - {name: Exhaustive, where: {model: bba}}
      - {name: Images and logistic, published: [7.4, 151.4, 12.0, 125.7, 43.1, 260.1]}
      - {name: Images and logistic, where: {model: logistic}}

  table5:
    title: "Graphs: seconds to fit"
    source: Table 5 of arXiv:2303.08456
    note: *timing_protocol
    heading: Dataset, training graphs
    member: timings-graphs
    metric: seconds
    if_absent: *fetch_graphs
    rows:
      - {name: "MUTAG, 170", where: {dataset.path: graphs/MUTAG}}
      - {name: "COLLAB, 4500", where: {dataset.path: graphs/COLLAB}}
    columns:
      - {name: Smooth, published: [40.8, 195.1]}
      - {name: Smooth, where: {model: smooth}}
      - {name: Exhaustive, published: [3.0, 172.5]}
      - {name: Exhaustive, where: {model: bba}}
      - {name: Images and logistic, published: [0.27, 164.9]}
      - {name: Images and logistic, where: {model: logistic}}
      - {name: ATOL's vectors alone, published: [< 0.1, 110]}
      - {name: ATOL and a forest, where: {model: trees}}
