#include <ballast/core/random.hpp>
#include <ballast/report/page.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_FIXTURE_TEST_CASE(report_page_limits_size_and_removes_only_generated_figures,
                        TemporaryDirectory) {
  Random random{Seed(100)};
  plot::Scatter large_scatter;
  for (int i = 0; i < 30'000; ++i) large_scatter.x.push_back(random.uniform());
  large_scatter.y = large_scatter.x;
  ReportPage page(get_path(), "large");
  for (int i = 0; i < 4; ++i)
    page.add_figure("../same", "", {{{.title = std::to_string(i), .marks = {large_scatter}}}});
  for (int i = 0; i < 30; ++i) page.add_listing("", std::string(60'000, '"'));
  const std::string html = read_file(page.finish());
  BOOST_TEST(html.size() < 5'000'000U);
  check_contains(html,
                 {"page size limit; see <a href=\"figures/---same-4.svg", "Sections were omitted"});
  BOOST_TEST(exists(get_path() / "figures/---same-4.svg"));

  write_file("figures/mine.svg", "<svg/>");
  ReportPage(get_path(), "empty").finish();
  BOOST_TEST(!exists(get_path() / "figures/---same-4.svg"));
  BOOST_TEST(exists(get_path() / "figures/mine.svg"));
}
