#include <ballast/mpi/mpi_environment.hpp>

#include <boost/test/unit_test.hpp>

namespace {

struct MpiSession {
  void setup() { ballast::start_mpi(); }
  void teardown() { ballast::finish_mpi(); }
};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(MpiSession);
