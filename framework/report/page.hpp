#pragma once

#include <ballast/core/output_directory.hpp>
#include <ballast/report/plot.hpp>
#include <ballast/report/table.hpp>

#include <filesystem>
#include <set>

namespace ballast {

/// Builds a report: report.html, which is self-contained and has no scripts, and one SVG file per
/// figure. All text arguments are plain text, and are escaped here. The page never exceeds 5 MB: a
/// figure that does not fit is linked instead of embedded.
class ReportPage {
 public:
  /// The constructor and the methods throw an InputError for a file that `policy` forbids
  /// replacing.
  ReportPage(std::filesystem::path output_directory, std::string title, ReplacePolicy policy = {});

  /// Throws an InputError if `policy` forbids replacing the report.html in `directory`.
  static void require_replaceable_page(const std::filesystem::path& directory,
                                       const ReplacePolicy& policy);

  /// Starts a section with a heading of `level` 2 or 3. The file names of its figures start with
  /// `prefix`.
  void start_section(int level, const std::string& heading, const std::string& prefix);
  /// Adds a heading within the current section.
  void add_heading(const std::string& text);
  void add_text(const std::string& text);
  /// Adds `lines` as a preformatted block that is collapsed under `summary`.
  void add_listing(const std::string& summary, const std::string& lines);
  void add_table(const PrintedTable& table);
  /// Writes `figure` to an SVG file whose name contains `name`, and adds it to the page.
  void add_figure(const std::string& name, const std::string& caption, const plot::Figure& figure);

  [[nodiscard]] size_t get_remaining_bytes() const;
  /// Makes subsequent figures leave `bytes` of the size limit unused, for later content.
  void reserve_bytes(size_t bytes) { reserved_bytes_ = bytes; }

  /// Writes the page, removes the stale figures of an earlier report, and returns the path of the
  /// page.
  std::filesystem::path finish();

 private:
  void append(const std::string& html);

  std::filesystem::path output_directory_;
  std::string title_;
  ReplacePolicy policy_;
  std::string body_;
  StringVector navigation_links_;
  std::string figure_prefix_;
  std::set<std::string> figure_file_names_;
  std::set<std::string> figure_digests_;  ///< for detecting duplicate figures
  size_t reserved_bytes_ = 0;
  bool is_truncated_ = false;
};

}  // namespace ballast
