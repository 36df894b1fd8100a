#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include "datasets/dataset_fixture.hpp"
#include "program/cli_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// Has the file that anndata wrote in tests/fixtures/anndata/make.py.
struct AnnDataFixture : DatasetFixture {
  AnnDataFixture() {
    std::filesystem::copy(get_source_directory() / "tests/fixtures/anndata/cells.h5ad", get_path());
  }

  static std::string format_config(const std::string& options) {
    return "{type: anndata, path: cells.h5ad, id: sample_id, label: condition, " + options + "}";
  }

  // Returns the `variables` of the cells of `sample`, by the formula in make.py.
  static DoubleVector compute_values(size_t sample, const std::vector<size_t>& variables) {
    DoubleVector values;
    for (size_t cell = 0; cell < 24; ++cell) {
      if (cell / 2 % 4 != sample) continue;
      for (const size_t j : variables)
        values.push_back((cell + j) % 3 == 0 ? 0 : divide_as_double(7 * cell % 24 * 4 + j, 4));
    }
    return values;
  }

  // Writes sparse.h5ad. Its only variable is the row index, and an item has 1000 consecutive rows.
  void write_sparse_column(const Int64Vector& rows, const Int64Vector& offsets) const {
    Int64Vector ids = make_iota<std::int64_t>(10'000);
    for (std::int64_t& id : ids) id /= 1000;
    const DataTree tree{
        .groups = {{"obs", {{{"_index", "cell"}}, {{"cell", {ids}}, {"id", {ids}}}}},
                   {"var", {{{"_index", "name"}}, {{"name", {StringVector{"CD3"}}}}}},
                   {"X",
                    {{{"encoding-type", "csc_matrix"}},
                     {{"data", {rows}}, {"indices", {rows}}, {"indptr", {offsets}}}}}}};
    hdf5::Group::write_file(get_path() / "sparse.h5ad",
                            [&](const hdf5::Group& root) { hdf5::write_tree(root, tree); });
  }
};

constexpr const char* sparse_anndata_config = "{type: anndata, path: sparse.h5ad, columns: CD3}";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(anndata_test, AnnDataFixture)

BOOST_AUTO_TEST_CASE(dense_and_sparse_matrices_match_formula) {
  for (const std::string layer : {"~", "csr", "csc"}) {
    BOOST_TEST_INFO_SCOPE(layer);
    const LoadedDataset all = load(format_config("layer: " + layer));
    BOOST_TEST(all.get_axes() == (StringVector{"CD3", "CD4", "CD8"}));
    for (size_t sample = 0; sample < 4; ++sample)
      BOOST_TEST(all.get_measure(sample).coordinates == compute_values(sample, {0, 1, 2}));
    const Dataset subset = load(format_config("columns: [CD8, CD3], layer: " + layer)).dataset;
    BOOST_TEST(subset.make_loader(std::vector<size_t>{2})(2).get("points").coordinates ==
               compute_values(2, {2, 0}));
  }
}

BOOST_AUTO_TEST_CASE(raw_and_obsm_have_their_own_variables) {
  BOOST_TEST(load(format_config("layer: raw, columns: a")).get_measure(1).coordinates ==
             compute_values(1, {0}));
  DoubleVector expected = compute_values(1, {0, 1});
  for (double& value : expected) value = -value;
  BOOST_TEST(load(format_config("obsm: X_pca")).get_measure(1).coordinates == expected);
}

BOOST_AUTO_TEST_CASE(obs_encodings_become_item_metadata) {
  const LoadedDataset data = load(format_config("batch: site, covariates: [age, dose]"));
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "s0 sé1 s,2 s \"3\"");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "control case control ");
  BOOST_TEST(data.join_field(&ItemMetadata::batch) == "north north south south");
  BOOST_CHECK((data.dataset.items[1].covariates == Covariates{{"age", "31"}, {"dose", "0.5"}}));
  BOOST_CHECK((data.dataset.items[2].covariates == Covariates{{"age", ""}, {"dose", "1"}}));
}

BOOST_AUTO_TEST_CASE(where_selects_cells) {
  DoubleVector expected = compute_values(3, {1});
  expected.resize(4);
  BOOST_TEST(load(format_config("columns: CD4, where: {is_live: 1}")).get_measure(3).coordinates ==
             expected);
}

BOOST_AUTO_TEST_CASE(inference_skips_columns_that_describe_cells) {
  const ConfigNode config = infer_dataset(get_path(), {}).config;
  BOOST_TEST(config["type"].as_string() == "anndata");
  BOOST_TEST(config["id"].as_string() == "sample_id");
  BOOST_TEST(config["label"].as_string() == "condition");
}

BOOST_AUTO_TEST_CASE(prediction_converts_between_table_and_anndata) {
  write_file("cells.csv", "sample_id,condition,CD8,CD3\na,case,1,2\nb,control,3,5\n");
  const LoadedDataset cells = load_for_prediction(
      "{type: table, path: cells.csv, id: sample_id, label: condition}", "cells.h5ad");
  BOOST_TEST(cells.get_measure(1).coordinates == compute_values(1, {2, 0}));
  const LoadedDataset rows = load_for_prediction(format_config("columns: [CD3, CD8]"), "cells.csv");
  BOOST_TEST(rows.get_measure(1).coordinates == (DoubleVector{5, 3}));
}

BOOST_AUTO_TEST_CASE(unsorted_csc_column_is_read_across_blocks) {
  Int64Vector rows = make_iota<std::int64_t>(10'000);
  std::ranges::reverse(rows);
  write_sparse_column(rows, {0, 10'000});
  const Dataset dataset = load(sparse_anndata_config).dataset;
  DoubleVector expected = make_iota<double>(1000);
  for (double& value : expected) value += 5000;
  BOOST_TEST(dataset.make_loader(std::vector<size_t>{5})(5).get("points").coordinates == expected);
}

BOOST_AUTO_TEST_CASE(invalid_input_is_rejected_with_location) {
  check_load_fails(format_config("layer: crs"), {"cells.h5ad", "layers", "'crs'"});
  check_load_fails(format_config("columns: CD5"), {"cells.h5ad(var)", "'CD5'"});
  check_load_fails("{type: anndata, path: cells.h5ad, id: sample_id}",
                   {"cells.h5ad(obs):2:", "'B cell'"});
  write_sparse_column({0, 10'000}, {0, 2});
  check_load_fails(sparse_anndata_config, {"X/indices", "index 10000"});
  write_sparse_column({0, 1}, {0, 3});
  check_load_fails(sparse_anndata_config, {"X/data", "indptr ends at 3"});
}

BOOST_AUTO_TEST_SUITE_END()
