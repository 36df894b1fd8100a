#include <ballast/report/tested_regions.hpp>

namespace ballast {

Region round_printed_region(Region region) {
  for (const auto group :
       std::visit([](auto& shape) { return shape.list_number_groups(); }, region.shape)) {
    for (double& number : group) number = round_to_digits(number, tested_region_digits);
  }
  return region;
}

}  // namespace ballast
