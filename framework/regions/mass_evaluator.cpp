#include <ballast/regions/mass_evaluator.hpp>

#include <cmath>
#include <map>

namespace ballast {
namespace {

// Returns the kernel for the `columns` of `regions`, which all have the same weighting and type of
// shape.
MassKernel make_batch_kernel(std::span<const Region> regions, std::span<const size_t> columns,
                             const CoordinateTransform& transform) {
  return std::visit(
      [&]<class Shape>(const Shape& /*first_shape*/) {
        std::vector<ShapeColumn<Shape>> batch;
        batch.reserve(columns.size());
        for (const size_t column : columns)
          batch.push_back({&std::get<Shape>(regions[column].shape), column});
        if constexpr (requires { Shape::make_excess_kernel(batch, transform); }) {
          if (regions[columns.front()].weighting == Weighting::excess)
            return Shape::make_excess_kernel(batch, transform);
        }
        return Shape::make_mass_kernel(batch, transform);
      },
      regions[columns.front()].shape);
}

}  // namespace

/// Evaluates the regions of one channel and weighting, with one kernel per type of shape.
class MassEvaluator::ChannelEvaluator {
 public:
  ChannelEvaluator(Channel channel, CoordinateTransform transform, Weighting weighting)
      : channel_(std::move(channel)), transform_(std::move(transform)), weighting_(weighting) {}

  void add_batch(std::span<const Region> regions, std::span<const size_t> columns) {
    kernels_.push_back(make_batch_kernel(regions, columns, transform_));
  }

  void evaluate(const Item& item, std::span<float> masses, const Item* next_item) const {
    thread_local PackedPoints points;
    thread_local Measure buffer;
    const Measure& measure = item.get(channel_.name, buffer);
    pack(measure, points);
    const Measure& next_measure =
        next_item != nullptr && !next_item->packed ? next_item->get(channel_.name) : measure;
    for (const MassKernel& kernel : kernels_) kernel(points, next_measure, masses);
  }

 private:
  void pack(const Measure& measure, PackedPoints& points) const {
    points.pack(measure, transform_);
    if (weighting_ == Weighting::share && measure.compute_mass() > 0)
      points.weight_unit /= measure.compute_mass();
    if (weighting_ == Weighting::persistence)
      points.set_weights(apply_weighting(measure, channel_.kind, weighting_));
  }

  Channel channel_;
  CoordinateTransform transform_;
  Weighting weighting_;
  std::vector<MassKernel> kernels_;
};

MassEvaluator::MassEvaluator(const RegionSpace& space, std::span<const Region> regions)
    : region_count_(regions.size()) {
  // The columns by channel and weighting, and then by type of shape.
  std::map<std::pair<size_t, Weighting>, std::map<size_t, std::vector<size_t>>> batches;
  for (size_t column = 0; column < regions.size(); ++column) {
    const auto& [channel, shape, weighting] = regions[column];
    batches[{channel, weighting}][shape.index()].push_back(column);
  }
  for (const auto& [key, columns_by_type] : batches) {
    const auto [channel, weighting] = key;
    const auto& evaluator = channel_evaluators_.emplace_back(std::make_shared<ChannelEvaluator>(
        space.channels.at(channel), space.transforms.at(channel), weighting));
    for (const auto& [type_index, columns] : columns_by_type)
      evaluator->add_batch(regions, columns);
  }
}

void MassEvaluator::evaluate(const Item& item, std::span<float> masses,
                             const Item* next_item) const {
  for (const auto& evaluator : channel_evaluators_) evaluator->evaluate(item, masses, next_item);
}

std::vector<float> MassEvaluator::evaluate(const Item& item) const {
  std::vector<float> masses(region_count_);
  evaluate(item, masses);
  return masses;
}

}  // namespace ballast
