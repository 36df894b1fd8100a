#include "api/samples.hpp"
#include "support/support.hpp"
#include "support/thread_backend.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

const FitOptions selection_options{.pipeline = "[cech]",
                                   .model = small_trees,
                                   .select = "{model.depth: [1, 2]}",
                                   .evaluation = "{folds: 2, select_folds: 2}"};

void check_progress(const std::function<void(const Context&)>& compute) {
  DoubleVector reported;
  bool is_on_calling_thread = true;
  compute({.thread_count = 2,
           .on_progress = [&, calling_thread = std::this_thread::get_id()](double progress) {
             is_on_calling_thread &= std::this_thread::get_id() == calling_thread;
             reported.push_back(progress);
           }});
  BOOST_REQUIRE(reported.size() >= 3);
  BOOST_TEST(is_on_calling_thread);
  BOOST_TEST(std::ranges::is_sorted(reported));
  BOOST_TEST((reported.front() >= 0 && reported.front() < 0.5));
  BOOST_TEST(reported.back() == 1);
}

// Returns this rank's part of `make_ring_sample()`. Rank 1 of the three has no items.
Sample make_local_rings(const Communicator& communicator) {
  const std::array<size_t, 4> offsets{0, 7, 7, 24};
  return make_ring_sample({offsets.at(communicator.rank()), offsets.at(communicator.rank() + 1)});
}

}  // namespace

BOOST_AUTO_TEST_CASE(fit_reports_monotone_progress) {
  for (const FitOptions& options : list_model_options()) {
    BOOST_TEST_INFO_SCOPE(options.model);
    check_progress(
        [&](const Context& context) { FittedModel::fit(context, make_ring_sample(), options); });
  }
}

BOOST_AUTO_TEST_CASE(cross_validate_with_selection_reports_monotone_progress) {
  check_progress([](const Context& context) {
    cross_validate(context, make_ring_sample(), selection_options);
  });
}

BOOST_AUTO_TEST_CASE(predict_reports_monotone_progress) {
  const FittedModel model = FittedModel::fit({}, make_ring_sample(), {.model = small_trees});
  check_progress([&](const Context& context) {
    std::ignore = model.predict(context, make_ring_sample({0, 100}));
  });
}

BOOST_AUTO_TEST_CASE(stop_token_interrupts_every_computation) {
  const Sample sample = make_ring_sample();
  const FittedModel model = FittedModel::fit({}, sample, {.model = small_trees});
  std::stop_source stop_source;
  stop_source.request_stop();
  const Context context{.stop_token = stop_source.get_token()};
  BOOST_CHECK_THROW(FittedModel::fit(context, sample), Interrupted);
  BOOST_CHECK_THROW(cross_validate(context, sample), Interrupted);
  BOOST_CHECK_THROW(std::ignore = model.predict(context, sample), Interrupted);
}

BOOST_AUTO_TEST_CASE(interrupted_fit_does_not_affect_later_fit) {
  const Sample sample = make_ring_sample();
  const DataTree expected = FittedModel::fit({}, sample, selection_options).to_tree();
  std::stop_source stop_source;
  double last_progress = 0;
  const Context context{.thread_count = 2,
                        .stop_token = stop_source.get_token(),
                        .on_progress = [&](double progress) {
                          last_progress = progress;
                          if (progress > 0.5) stop_source.request_stop();
                        }};
  BOOST_CHECK_THROW(FittedModel::fit(context, sample, selection_options), Interrupted);
  BOOST_TEST((last_progress > 0.5 && last_progress < 0.7));
  BOOST_CHECK(FittedModel::fit({.thread_count = 2}, sample, selection_options).to_tree() ==
              expected);
}

BOOST_AUTO_TEST_CASE(exception_of_progress_callback_keeps_its_type) {
  const Context context{.on_progress = [](double progress) {
    if (progress > 0.5) throw std::domain_error("callback failure");
  }};
  BOOST_CHECK_THROW(FittedModel::fit(context, make_ring_sample(), selection_options),
                    std::domain_error);
}

BOOST_AUTO_TEST_CASE(fit_on_custom_backend_equals_serial_fit) {
  std::vector<FitOptions> all_options = list_model_options();
  all_options.push_back(selection_options);
  for (const FitOptions& options : all_options) {
    BOOST_TEST_INFO_SCOPE(options.model);
    const DataTree expected =
        FittedModel::fit({.thread_count = 2}, make_ring_sample(), options).to_tree();
    const auto fit_local_rings = [&](const Communicator& communicator) {
      return FittedModel::fit({communicator, 1}, make_local_rings(communicator), options).to_tree();
    };
    for (auto& future : run_on_thread_ranks(3, fit_local_rings))
      BOOST_CHECK(future.get() == expected);
  }
}

BOOST_AUTO_TEST_CASE(cross_validate_on_custom_backend_equals_serial_result) {
  const auto compute_scores = [](const Communicator& communicator) {
    const Sample sample =
        communicator.size() == 1 ? make_ring_sample() : make_local_rings(communicator);
    DoubleVector scores;
    for (const auto& fold : cross_validate({communicator, 1}, sample, selection_options).folds)
      scores.append_range(fold.predictions.scores);
    return scores;
  };
  const DoubleVector expected = compute_scores({});
  for (auto& future : run_on_thread_ranks(3, compute_scores)) BOOST_TEST(future.get() == expected);
}

BOOST_AUTO_TEST_CASE(invalid_item_is_reported_by_global_index_on_all_ranks) {
  const auto fit_invalid_sample = [](const Communicator& communicator) {
    Sample sample = make_local_rings(communicator);
    if (communicator.rank() == 2) sample.entries[1].measure.weights[0] = -1;
    FittedModel::fit({communicator, 1}, sample);
  };
  for (auto& future : run_on_thread_ranks(3, fit_invalid_sample))
    check_throws_input_error([&] { future.get(); }, {"item 8,", "weight -1"});
}

BOOST_AUTO_TEST_CASE(stop_request_on_one_rank_interrupts_all_ranks) {
  const auto fit_until_stopped = [](const Communicator& communicator) {
    std::stop_source stop_source;
    const auto request_stop = [&](double progress) {
      if (communicator.rank() == 1 && progress > 0.5) stop_source.request_stop();
    };
    FittedModel::fit({communicator, 1, stop_source.get_token(), request_stop},
                     make_local_rings(communicator), selection_options);
  };
  for (auto& future : run_on_thread_ranks(3, fit_until_stopped))
    BOOST_CHECK_THROW(future.get(), Interrupted);
}
