#include <ballast/cluster/cache_reservation.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>

#include <fstream>
#include <sstream>

namespace ballast {

namespace fs = std::filesystem;

// The first line of a reservation file lists the job ids; each further line is an entry name.
void reserve_cache_entries(const fs::path& directory, const std::set<std::string>& entry_names,
                           const std::vector<slurm::JobId>& jobs) {
  std::string text;
  for (const slurm::JobId& job : jobs) text += job.to_string() + ' ';
  for (const std::string& name : entry_names) text += '\n' + name;
  write_text_atomically(directory / (".ballast-" + compute_digest(text) + ".jobs"), text + '\n');
}

std::set<std::string> list_reserved_entries(const fs::path& directory, bool remove_expired) {
  std::vector<fs::path> reservation_files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(directory, ignored)) {
    if (file.filename().native().starts_with(".ballast-") && file.extension() == ".jobs")
      reservation_files.push_back(file);
  }
  // Queried after the directory listing, so that the snapshot includes the jobs of every listed
  // file.
  slurm::Queue queue;
  std::set<std::string> entry_names;
  for (const fs::path& reservation_file : reservation_files) {
    std::ifstream in(reservation_file);
    std::string line;
    std::getline(in, line);
    bool is_needed = false;
    std::istringstream job_ids(line);
    for (std::string job; job_ids >> job;) {
      const auto states = queue.find_states(slurm::JobId::parse(job), reservation_file);
      is_needed |= !states || !states->empty();
    }
    while (is_needed && std::getline(in, line)) entry_names.insert(line);
    if (!is_needed && remove_expired) fs::remove(reservation_file, ignored);
  }
  return entry_names;
}

}  // namespace ballast
