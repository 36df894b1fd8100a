#pragma once

#include <ballast/api/sample.hpp>

#include "bindings.hpp"

#include <memory>

namespace ballast::python {

/// The Python class Sample. A computation copies the handle, because after an interrupt it may
/// outlive the Python object.
class SampleHandle {
 public:
  explicit SampleHandle(Sample sample) : sample_(std::make_shared<Sample>(std::move(sample))) {}

  const Sample& operator*() const { return *sample_; }
  const Sample* operator->() const { return sample_.get(); }

 private:
  std::shared_ptr<const Sample> sample_;
};

}  // namespace ballast::python
