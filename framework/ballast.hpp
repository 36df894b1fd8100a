#pragma once

// The C++ API, for programs that hold their items in memory. Stages, models and representations are
// written in YAML, as in a config. A function that takes a Context is collective over its
// communicator, and throws the same error on all ranks: InputError for invalid input, and
// Interrupted after a stop request.

#include <ballast/api/analyses.hpp>
#include <ballast/api/dataset_loading.hpp>
#include <ballast/api/diagram_analyses.hpp>
#include <ballast/api/explanation.hpp>
#include <ballast/api/fitted_clustering.hpp>
#include <ballast/api/fitted_model.hpp>
#include <ballast/api/fitted_transformer.hpp>
#include <ballast/api/pipeline_choice.hpp>
#include <ballast/api/region_masses.hpp>
#include <ballast/core/error.hpp>
#include <ballast/mpi/with_ranks.hpp>
#include <ballast/statistics/permutation.hpp>
