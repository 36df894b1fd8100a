#pragma once

#include <ballast/pipeline/stages/stage_helpers.hpp>

#include <array>

namespace ballast::stages {

// filtration_stages.cpp
StageType make_cech_type();
StageType make_rips_type();
StageType make_cubical_type();

// graph_stages.cpp
StageType make_graph_persistence_type();
StageType make_spectrum_type();

// graph_measure_stages.cpp
StageType make_vertices_type();
StageType make_edges_type();
StageType make_weisfeiler_lehman_type();

// lifting_stages.cpp
StageType make_steps_type();
StageType make_fourier_type();
StageType make_pixels_type();
StageType make_dtm_type();
StageType make_dtm_grid_type();

// image_stages.cpp
StageType make_downsample_type();
StageType make_threshold_type();
StageType make_height_filtration_type();
StageType make_radial_filtration_type();
StageType make_density_filtration_type();
StageType make_distance_transform_type();
StageType make_local_features_type();

// diagram_stages.cpp
StageType make_birth_persistence_type();
StageType make_persistence_weight_type();
StageType make_infinite_bars_type();
StageType make_most_persistent_type();

// column_stages.cpp
StageType make_columns_type();
StageType make_standardise_type();
StageType make_arcsinh_type();
StageType make_logicle_type();
StageType make_log_type();
StageType make_rank_transform_type();

// filter_stage.cpp
StageType make_filter_type();

// measure_stages.cpp
StageType make_merge_type();
StageType make_distinct_type();
StageType make_normalise_mass_type();
StageType make_subsample_type();
StageType make_crop_type();

/// The table of all stages.
inline constexpr std::array stage_type_factories{
    make_cech_type,
    make_rips_type,
    make_cubical_type,
    make_graph_persistence_type,
    make_vertices_type,
    make_edges_type,
    make_weisfeiler_lehman_type,
    make_spectrum_type,
    make_steps_type,
    make_fourier_type,
    make_pixels_type,
    make_dtm_type,
    make_dtm_grid_type,
    make_downsample_type,
    make_threshold_type,
    make_height_filtration_type,
    make_radial_filtration_type,
    make_density_filtration_type,
    make_distance_transform_type,
    make_local_features_type,
    make_birth_persistence_type,
    make_persistence_weight_type,
    make_infinite_bars_type,
    make_most_persistent_type,
    make_columns_type,
    make_standardise_type,
    make_arcsinh_type,
    make_logicle_type,
    make_log_type,
    make_rank_transform_type,
    make_filter_type,
    make_merge_type,
    make_distinct_type,
    make_normalise_mass_type,
    make_subsample_type,
    make_crop_type,
};

}  // namespace ballast::stages
