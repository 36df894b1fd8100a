#pragma once

#include <ballast/estimators/labels.hpp>
#include <ballast/estimators/model.hpp>
#include <ballast/runner/sweep_point.hpp>

namespace ballast {

/// Returns the data with which the report marks where the bars in the most important regions of
/// `model` are born and die, on one item of `test_indices` for each of a few classes. The result is
/// empty if no bars can be located. Not collective: it rereads these items on the calling rank.
DataTree trace_examples(const SweepPoint& sweep_point, const Labels& labels, const Model& model,
                        std::span<const size_t> test_indices);

}  // namespace ballast
