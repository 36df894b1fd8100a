#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/markup.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/version.hpp>
#include <ballast/report/page.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_page_bytes = 4'700'000;
constexpr size_t max_navigation_link_count = 100;
// Distinguishes generated figures from the user's own files in the same directory.
constexpr std::string_view signature = "<!-- Drawn by ballast report. -->";

constexpr std::string_view stylesheet = R"(
body{font:15px/1.45 Helvetica,Arial,sans-serif;color:#111;background:#fff;max-width:1120px;
margin:2em auto;padding:0 1em;overflow-wrap:break-word}
h2{border-bottom:1px solid #888;margin-top:2em}h3{margin-top:2em}h4{margin-bottom:.4em}
.wide{overflow-x:auto}table{border-collapse:collapse;font-size:14px;margin:.4em 0}
th,td{padding:.2em .6em;text-align:left;vertical-align:top}th{vertical-align:bottom}
th{border-top:1px solid;border-bottom:1px solid}tr:last-child td{border-bottom:1px solid}
.n{text-align:right}td.n{white-space:nowrap}
.note,figcaption{font-size:13px;color:#444;margin:.2em 0}
figure{margin:1.5em 0;break-inside:avoid}figure>svg{max-width:100%;height:auto}
pre{background:#f4f4f4;padding:1em;white-space:pre-wrap}details{margin:1em 0}
nav a{margin-right:.6em}
)";

bool is_generated_figure(const fs::path& file) {
  if (file.extension() != ".svg" || !fs::is_regular_file(file)) return false;
  return read_file_head(file, signature.size()) == signature;
}

bool is_report_page(const fs::path& file) {
  const std::string tail = read_file_tail(file, 100);
  return tail.contains("Written by Ballast ") && tail.ends_with(".</p></body></html>\n");
}

}  // namespace

ReportPage::ReportPage(fs::path output_directory, std::string title, ReplacePolicy policy)
    : output_directory_(std::move(output_directory)),
      title_(std::move(title)),
      policy_(std::move(policy)) {
  require_replaceable_page(output_directory_, policy_);
  create_output_directory_if_unused(output_directory_);
}

void ReportPage::require_replaceable_page(const fs::path& directory, const ReplacePolicy& policy) {
  require_replaceable(directory / "report.html", is_report_page, policy);
}

size_t ReportPage::get_remaining_bytes() const { return max_page_bytes - body_.size(); }

void ReportPage::append(const std::string& html) {
  if (html.size() > get_remaining_bytes()) {
    is_truncated_ = true;
  } else {
    body_ += html;
  }
}

void ReportPage::start_section(int level, const std::string& heading, const std::string& prefix) {
  figure_prefix_ = prefix;
  std::string anchor;
  if (level == 2 && navigation_links_.size() < max_navigation_link_count) {
    anchor = fmt::format(" id=\"part{}\"", navigation_links_.size());
    navigation_links_.push_back(fmt::format("<a href=\"#part{}\">{}</a>", navigation_links_.size(),
                                            escape_xml(truncate_text(heading, 40))));
  }
  append(
      fmt::format("<h{0}{1}>{2}</h{0}>\n", level, anchor, escape_xml(truncate_text(heading, 300))));
}

void ReportPage::add_heading(const std::string& text) {
  append("<h4>" + escape_xml(truncate_text(text, 400)) + "</h4>\n");
}

void ReportPage::add_text(const std::string& text) { append("<p>" + escape_xml(text) + "</p>\n"); }

void ReportPage::add_listing(const std::string& summary, const std::string& lines) {
  constexpr size_t max_listing_bytes = 50'000;
  std::string html;
  const std::string_view visible_text = std::string_view(lines).substr(0, max_listing_bytes);
  for (size_t begin = 0; begin < visible_text.size();) {
    const size_t end = std::min(visible_text.find('\n', begin), visible_text.size());
    html += escape_xml(visible_text.substr(begin, end - begin)) + '\n';
    begin = end + 1;
  }
  append(fmt::format("<details><summary>{}</summary><pre>{}{}</pre></details>\n",
                     escape_xml(summary), html,
                     lines.size() > max_listing_bytes ? "(Truncated.)" : ""));
}

void ReportPage::add_table(const PrintedTable& table) { append(to_html(table)); }

void ReportPage::add_figure(const std::string& name, const std::string& caption,
                            const plot::Figure& figure) {
  if (figure.panels.empty()) return;
  std::string stem = to_lower(figure_prefix_.substr(0, 100) + name.substr(0, 100));
  std::ranges::replace_if(stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::string file_name = stem + ".svg";
  for (size_t n = 2; !figure_file_names_.insert(file_name).second; ++n)
    file_name = fmt::format("{}-{}.svg", stem, n);
  const std::string svg = plot::to_svg(figure);
  ensure_directory(output_directory_ / "figures");
  if (figure_file_names_.size() == 1) remove_stale_temporary_files(output_directory_ / "figures");
  const fs::path path = output_directory_ / "figures" / file_name;
  // A generated figure is never a valid input file, so the potentially long list of inputs need not
  // be searched.
  if (!is_generated_figure(path)) require_replaceable(path, is_generated_figure, policy_);
  write_text_atomically(path, fmt::format("{}\n{}", signature, svg));
  // The cases of a sweep often have identical diagrams.
  const bool is_new = figure_digests_.insert(compute_digest(svg)).second;
  const bool is_embedded = is_new && svg.size() + reserved_bytes_ < get_remaining_bytes();
  append(fmt::format(
      "<figure>\n{0}<figcaption>{1} {2}<a href=\"figures/{3}\">{3}</a></figcaption></figure>\n",
      is_embedded ? svg : "", escape_xml(caption),
      is_embedded ? ""
      : is_new    ? "Omitted because of the page size limit; see "
                  : "Identical to a figure above; see ",
      file_name));
}

fs::path ReportPage::finish() {
  fs::path file = output_directory_ / "report.html";
  write_text_atomically(
      file, fmt::format(
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<title>{0}</title><style>{1}</style></head><body>\n<h1>{0}</h1>\n<nav>{2}</nav>\n"
                "{3}<p class=\"note\">{4}Written by Ballast {5}.</p></body></html>\n",
                escape_xml(truncate_text(title_, 200)), stylesheet,
                navigation_links_.size() > 1 ? join(navigation_links_, "\n") : "", body_,
                is_truncated_ ? "Sections were omitted because of the page size limit; report on "
                                "fewer directories at a time. "
                              : "",
                get_version()));
  std::error_code ignored;  // the directory may not exist, and a stale figure is harmless
  for (const auto& entry : fs::directory_iterator(output_directory_ / "figures", ignored)) {
    if (!figure_file_names_.contains(entry.path().filename()) && is_generated_figure(entry.path()))
      fs::remove(entry.path(), ignored);
  }
  return file;
}

}  // namespace ballast
