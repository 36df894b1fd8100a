#pragma once

#include <boost/test/unit_test.hpp>
#include <hwy/targets.h>

#include <functional>

namespace ballast::testing {

/// Runs `check` once for each SIMD instruction set that this CPU supports.
inline void for_each_simd_target(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) { check(); }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace ballast::testing
