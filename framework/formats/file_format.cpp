#include <ballast/formats/cells.hpp>
#include <ballast/formats/file_format.hpp>

#include <algorithm>

namespace ballast {
namespace {

struct FormatSignature {
  FormatDescription description;
  std::vector<std::string_view> extensions;
  std::vector<std::string_view> magic_bytes;
};

constexpr std::string_view item_hint = "it is one item of a dataset of type `files`";
constexpr std::string_view image_hint = "save each image as PNG or TIFF, or with numpy.save";
constexpr std::string_view array_hint = "save each item as an array with numpy.save";
constexpr std::string_view table_hint = "save it as CSV";
constexpr std::string_view points_hint = "save its points as CSV, NPY, OFF or OBJ";
constexpr std::string_view graph_hint =
    "save graphs in the TU format, or each as an adjacency matrix with numpy.save";

const std::vector<FormatSignature>& get_signatures() {
  using enum FileFormat;
  static const std::vector<FormatSignature> signatures{
      {{}, {".csv", ".tsv"}},
      {{pers, "a persistence diagram", item_hint}, {".pers"}},
      {{off, "an OFF mesh", item_hint}, {".off"}, {"OFF\n", "OFF\r", "nOFF", "COFF\n", "NOFF\n"}},
      {{obj, "an OBJ mesh", item_hint}, {".obj"}, {"mtllib "}},
      {{npy, "an NPY array", item_hint}, {".npy"}, {"\x93NUMPY"}},
      {{npz, "an NPZ archive", item_hint}, {".npz"}},
      {{png, "a PNG image", item_hint}, {".png"}, {"\x89PNG"}},
      {{tiff, "a TIFF image", item_hint},
       {".tif", ".tiff"},
       {{"II*\0", 4}, {"MM\0*", 4}, {"II+\0", 4}, {"MM\0+", 4}}},
      {{fcs, "an FCS file", item_hint}, {".fcs", ".lmd"}, {"FCS2.0", "FCS3."}},
      {{hdf5, "an HDF5 file", "use it as the `path` of a dataset of type `hdf5`"},
       {".h5", ".hdf5"},
       {"\x89HDF"}},
      {{hdf5, "an AnnData file",
        "use it as the `path` of a dataset of type `anndata`; join several with `anndata.concat`"},
       {".h5ad"}},
      {{series, "a set of time series", "use it as the `path` of a dataset of type `ts`"},
       {".ts", ".arff"}},

      {{unsupported, "a JPEG image", image_hint}, {".jpg", ".jpeg"}, {"\xFF\xD8\xFF"}},
      {{unsupported, "a GIF image", image_hint}, {".gif"}, {"GIF8"}},
      {{unsupported, "a BMP image", image_hint}, {".bmp"}},
      {{unsupported, "a WebP image", image_hint}, {".webp"}},
      {{unsupported, "a Netpbm image", image_hint}, {".pbm", ".pgm", ".ppm"}},
      {{unsupported, "a NIfTI volume", image_hint}, {".nii"}},
      {{unsupported, "a DICOM image", image_hint}, {".dcm"}},
      {{unsupported, "an NRRD volume", image_hint}, {".nrrd"}, {"NRRD000"}},
      {{unsupported, "an MRC volume", image_hint}, {".mrc"}},
      {{unsupported, "an Esri ASCII grid", image_hint}, {}, {"ncols ", "NCOLS "}},

      {{unsupported, "a PLY mesh", points_hint}, {".ply"}, {"ply\n", "ply\r"}},
      {{unsupported, "an STL mesh", points_hint}, {".stl"}},
      {{unsupported, "a PCD point cloud", points_hint}, {".pcd"}, {"# .PCD"}},
      {{unsupported, "a VTK file", points_hint}, {".vtk", ".vtp", ".vtu"}, {"# vtk DataFile"}},
      {{unsupported, "a LAS point cloud", points_hint}, {".las", ".laz"}, {"LASF"}},
      {{unsupported, "a PDB structure", points_hint}, {".pdb", ".ent"}},
      {{unsupported, "a CIF structure", points_hint}, {".cif"}},
      {{unsupported, "an SDF or MOL molecule", points_hint}, {".sdf", ".mol", ".mol2"}},

      {{unsupported, "a GraphML graph", graph_hint}, {".graphml"}},
      {{unsupported, "a GML or GEXF graph", graph_hint}, {".gml", ".gexf"}},
      {{unsupported, "an edge list", graph_hint}, {".edgelist", ".edges", ".adjlist"}},
      {{unsupported, "a Matrix Market file", array_hint}, {".mtx"}, {"%%MatrixMarket"}},

      {{unsupported, "an Excel or OpenDocument workbook", table_hint},
       {".xlsx", ".xlsm", ".xls", ".ods"},
       {"\xD0\xCF\x11\xE0"}},
      {{unsupported, "a Parquet file", table_hint}, {".parquet"}, {"PAR1\x15"}},
      {{unsupported, "an Arrow or Feather file", table_hint}, {".arrow", ".feather"}, {"ARROW1"}},
      {{unsupported, "an SQLite database", table_hint}, {}, {"SQLite format"}},
      {{unsupported, "an R data file", table_hint}, {".rds", ".rda", ".rdata"}},
      {{unsupported, "a JSON file", table_hint}, {".json", ".jsonl", ".geojson"}},
      {{unsupported, "an XML file", table_hint}, {}, {"<?xml"}},
      {{unsupported, "a PDF document", table_hint}, {}, {"%PDF"}},
      {{unsupported, "a zip archive or a workbook", "extract it, or save it as CSV"},
       {},
       {"PK\x03\x04"}},
      {{unsupported, "a MATLAB file", array_hint}, {}, {"MATLAB 5", "MATLAB 7"}},
      {{unsupported, "a NetCDF file", array_hint}, {".nc"}},
      {{unsupported, "a PyTorch file", array_hint}, {".pt", ".pth"}},
      {{unsupported, "a WAV recording", array_hint}, {".wav"}},
      {{unsupported, "an EDF recording", array_hint}, {".edf", ".bdf"}},
      {{unsupported, "a Monash forecasting file (.tsf)", "save the series in the .ts format"},
       {".tsf"}},
      {{unsupported, "a Python pickle",
        "save an array with numpy.save, which for GUDHI's pairs is "
        "[(dimension, *bar) for dimension, bar in pairs]"},
       {".pkl", ".pickle"}},
  };
  return signatures;
}

const FormatSignature* find_by_extension(std::string_view extension) {
  const auto found = std::ranges::find_if(get_signatures(), [&](const FormatSignature& signature) {
    return std::ranges::contains(signature.extensions, extension);
  });
  return found == get_signatures().end() ? nullptr : &*found;
}

// A molecular XYZ file starts with the atom count; any other .xyz file is a table of points.
bool has_atom_count_line(std::string_view text) {
  const std::string_view line = trim(text.substr(0, text.find_first_of("\r\n")));
  return !line.empty() && line.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::string FormatDescription::format_error_message() const {
  return fmt::format("is {}{}; {}", name,
                     format == FileFormat::unsupported ? ", a format that is not supported" : "",
                     hint);
}

FormatDescription identify_format(std::string_view extension, std::string_view first_bytes) {
  const FormatSignature* const extension_match = find_by_extension(extension);
  if (extension_match != nullptr && extension_match->description.format != FileFormat::table)
    return extension_match->description;
  if ((extension == ".xyz" || extension == ".extxyz") && has_atom_count_line(first_bytes)) {
    return {FileFormat::unsupported, "an XYZ file of atoms", points_hint};
  }
  for (const FormatSignature& signature : get_signatures()) {
    for (const std::string_view prefix : signature.magic_bytes) {
      if (first_bytes.starts_with(prefix)) return signature.description;
    }
  }
  return {};
}

FormatDescription identify_format(const Source& source) {
  const std::string extension = source.get_extension();
  if (const FormatSignature* const extension_match = find_by_extension(extension))
    return extension_match->description;
  if (!std::filesystem::is_regular_file(source.file)) return {};
  return identify_format(extension, ByteReader(source).read_block());
}

void check_is_table(const Source& source) {
  const FormatDescription description = identify_format(source);
  if (description.format == FileFormat::table) return;
  throw InputError("{}: {}", source.to_string(), description.format_error_message());
}

}  // namespace ballast
