#pragma once

#include <ballast/core/threads.hpp>
#include <ballast/representations/concepts.hpp>
#include <ballast/statistics/matrix.hpp>

// Matrices of feature vectors, distances and scalar products. These functions are collective, and
// each rank computes and stores a range of the rows.
namespace ballast {

/// A lazy sequence: its elements are constructed on demand, from any thread, because they may not
/// all fit in memory.
template <class T>
struct Sequence {
  using ElementGetter = std::function<T(size_t)>;

  size_t size = 0;
  ElementGetter get_element;
  /// If the data is distributed, the indices for which `get_element` is valid on this rank.
  std::optional<Range> local_range;
  /// If set, fetches the data of a range to this rank and returns a getter for it. Collective; each
  /// rank may pass a different range.
  std::function<ElementGetter(Range)> fetch;

  /// Keeps a reference to `objects`, which must be replicated on all ranks.
  static Sequence of(const std::vector<T>& objects) {
    return {objects.size(), [&objects](size_t i) { return objects[i]; }};
  }

  [[nodiscard]] Range get_local_range(const Communicator& communicator) const {
    return local_range.value_or(own_share(communicator, size));
  }

  /// Constructs the elements in `range`, whose data must be local.
  [[nodiscard]] std::vector<T> make_elements(Range range) const {
    std::vector<std::optional<T>> slots(range.size());
    parallel_for(range.size(), [&](size_t i) {
      throw_if_stop_requested();
      slots[i].emplace(get_element(range.begin + i));
    });
    std::vector<T> objects;
    objects.reserve(slots.size());
    for (std::optional<T>& object : slots) {
      if (object) objects.push_back(std::move(*object));
    }
    return objects;
  }

  /// Constructs the elements in `range`, fetching their data from other ranks if necessary.
  /// Collective.
  [[nodiscard]] std::vector<T> fetch_elements(const Communicator& communicator, Range range) const {
    const Sequence local_sequence{size, fetch ? fetch(range) : get_element};
    std::vector<T> objects;
    communicator.run_and_sync_errors([&] { objects = local_sequence.make_elements(range); });
    return objects;
  }
};

template <Vectorisable T>
DistributedMatrix compute_vector_matrix(const Communicator& communicator,
                                        const Sequence<T>& objects,
                                        const ProgressCallback& on_progress = {}) {
  return DistributedMatrix::from_rows(
      communicator, objects.get_local_range(communicator),
      [&](size_t i) { return DoubleVector(objects.get_element(i).to_vector()); }, on_progress);
}

/// The blocked computation of a pairwise matrix. At any time a rank holds the objects of one block
/// of its rows and of one block of columns.
struct PairwiseComputation {
  /// Each row block reconstructs all column objects, so row blocks are as large as memory allows.
  static constexpr size_t max_row_block_size = 512;
  static constexpr size_t max_column_block_size = 64;

  Range local_rows;
  size_t column_count = 0;
  bool is_symmetric = false;
  std::function<void(Range)> load_row_block;
  std::function<void(Range)> load_column_block;  ///< Collective.
  std::function<double(size_t row, size_t column)> compute_entry;

  [[nodiscard]] DistributedMatrix compute_matrix(const Communicator& communicator,
                                                 const ProgressCallback& on_progress) const;
  /// Returns a matrix of zeros. Collective.
  [[nodiscard]] DistributedMatrix allocate_matrix(const Communicator& communicator) const;
  /// Computes `row_block`, one of about `row_block_count` on each rank. In a symmetric matrix, a
  /// row gets only the half of the columns that cyclically precede it. Collective.
  void fill_row_block(Range row_block, size_t row_block_count, DistributedMatrix& matrix,
                      const ProgressCallback& on_progress) const;
  /// Returns the number of columns per block for a matrix with `total_column_count` columns.
  static size_t compute_column_block_size(const Communicator& communicator,
                                          size_t total_column_count);
};

/// Returns `run(computation)`, for the PairwiseComputation of `compute_pairwise_matrix`.
template <class T, class EntryFunction, class RunFunction>
DistributedMatrix run_pairwise_computation(const Communicator& communicator,
                                           const Sequence<T>& rows, const Sequence<T>* columns,
                                           const EntryFunction& compute_entry,
                                           const RunFunction& run) {
  struct ObjectBlock {
    Range range;
    std::vector<T> objects;

    const T& operator[](size_t i) const { return objects[i - range.begin]; }
  };
  ObjectBlock row_block;
  ObjectBlock column_block;
  const bool is_symmetric = columns == nullptr;
  const Sequence<T>& column_objects = is_symmetric ? rows : *columns;
  const auto load_row_block = [&](Range range) {
    row_block = {};
    row_block = {range, rows.make_elements(range)};
  };
  const auto load_column_block = [&](Range range) {
    column_block = {};
    column_block = {range, column_objects.fetch_elements(communicator, range)};
  };
  const auto compute_block_entry = [&](size_t i, size_t j) -> double {
    const bool is_in_row_block =
        is_symmetric && row_block.range.begin <= j && j < row_block.range.end;
    const T& column = is_in_row_block ? row_block[j] : column_block[j];
    return is_symmetric && j > i ? compute_entry(column, row_block[i])
                                 : compute_entry(row_block[i], column);
  };
  return run(PairwiseComputation{rows.get_local_range(communicator), column_objects.size,
                                 is_symmetric, load_row_block, load_column_block,
                                 compute_block_entry});
}

/// Computes `compute_entry(row, column)` for all pairs. If `columns` is null, the result is the
/// symmetric matrix of `rows`, and the object with the higher index is always the first argument.
template <class T, class EntryFunction>
DistributedMatrix compute_pairwise_matrix(const Communicator& communicator, const Sequence<T>& rows,
                                          const Sequence<T>* columns,
                                          const EntryFunction& compute_entry,
                                          const ProgressCallback& on_progress = {}) {
  return run_pairwise_computation(communicator, rows, columns, compute_entry,
                                  [&](const PairwiseComputation& computation) {
                                    return computation.compute_matrix(communicator, on_progress);
                                  });
}

template <HasDistance T>
DistributedMatrix compute_distance_matrix(const Communicator& communicator, const Sequence<T>& rows,
                                          double p, const Sequence<T>* columns = nullptr,
                                          const ProgressCallback& on_progress = {}) {
  return compute_pairwise_matrix(
      communicator, rows, columns, [p](const T& a, const T& b) { return a.distance(b, p); },
      on_progress);
}

template <HasScalarProduct T>
DistributedMatrix compute_gram_matrix(const Communicator& communicator, const Sequence<T>& rows,
                                      const Sequence<T>* columns = nullptr,
                                      const ProgressCallback& on_progress = {}) {
  return compute_pairwise_matrix(
      communicator, rows, columns, [](const T& a, const T& b) { return a.scalar_product(b); },
      on_progress);
}

/// A kernel, as a function of a scalar product s or of a distance d.
struct Kernel {
  enum class Type {
    linear,     ///< s / width
    gaussian,   ///< exp(-(d / width)^2 / 2)
    laplacian,  ///< exp(-d / width)
  };
  /// Returns the names in the order of the enumerators.
  static const StringVector& get_type_names();
  static Type parse_type(const std::string& name);

  /// Returns a kernel whose width is the median of the finite positive entries of `matrix`.
  static Kernel from_median_heuristic(const DistributedMatrix& matrix, Type type);

  [[nodiscard]] double operator()(double entry) const;

  Type type = Type::linear;
  double width = 1;
};

}  // namespace ballast
