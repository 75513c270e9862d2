#include "arrays/content.hpp"

#include <algorithm>
#include <array>

#include "arrays/file_spec.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

using namespace std::string_view_literals;
using ContentKind = Content::Kind;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  Content content;
};

constexpr std::string_view as_image = "give format: image";
constexpr std::string_view to_png = "convert it to PNG, or save its pixels with numpy.save";
constexpr std::string_view to_npy = "save the array with numpy.save";
constexpr Content tiff{ContentKind::foreign, "a TIFF image", to_png};
constexpr Content hdf5{ContentKind::foreign, "an HDF5 file",
                       "save one dataset, as in numpy.save('a.npy', h5py.File(path)['a'][...])"};
constexpr Content matlab{ContentKind::foreign, "a MATLAB .mat file",
                         "save one variable with writematrix(a, 'a.csv'), or with scipy.io.loadmat and numpy.save"};

constexpr std::array signatures{
    Signature{0, npy_magic, {ContentKind::npy, "a .npy file", "give format: npy"}},
    Signature{0, "\x89PNG\r\n\x1a\n", {ContentKind::png, "a PNG image", as_image}},
    Signature{0, "\xff\xd8\xff", {ContentKind::jpeg, "a JPEG image", as_image}},
    Signature{0, "\x1f\x8b\x08", {ContentKind::compressed, "compressed with gzip", "unpack it with gunzip"}},
    Signature{4, "1AY&SY", {ContentKind::compressed, "compressed with bzip2", "unpack it with bunzip2"}},
    Signature{0, "\xfd\x37zXZ\0"sv, {ContentKind::compressed, "compressed with xz", "unpack it with unxz"}},
    Signature{0, "\x28\xb5\x2f\xfd", {ContentKind::compressed, "compressed with zstd", "unpack it with unzstd"}},
    Signature{0, "\x04\x22\x4d\x18", {ContentKind::compressed, "compressed with LZ4", "unpack it with unlz4"}},
    Signature{0, "7z\xbc\xaf\x27\x1c", {ContentKind::compressed, "a 7z archive", "unpack it"}},
    Signature{0,
              "PK\x03\x04",
              {ContentKind::compressed, "a zip or .npz archive",
               "unpack it, or save one array of it, as in numpy.save('a.npy', numpy.load(path)['a'])"}},
    Signature{0, "II*\0"sv, tiff},
    Signature{0, "MM\0*"sv, tiff},
    Signature{0, "II+\0\x08\0"sv, tiff},
    Signature{0, "MM\0+\0\x08"sv, tiff},
    Signature{0, "MATLAB 5.0 MAT-file", matlab},
    Signature{0, "MATLAB 7.3 MAT-file", matlab},
    Signature{0, "\x89HDF\r\n\x1a\n", hdf5},
    Signature{512, "\x89HDF\r\n\x1a\n", hdf5},
    Signature{0, "CDF\x01", {ContentKind::foreign, "a netCDF file", to_npy}},
    Signature{0, "CDF\x02", {ContentKind::foreign, "a netCDF file", to_npy}},
    Signature{0, "SIMPLE  =                    T", {ContentKind::foreign, "a FITS file", to_npy}},
    Signature{0, "PAR1\x15", {ContentKind::foreign, "a Parquet file", "export the table as .csv"}},
    Signature{0, "\xd0\xcf\x11\xe0\xa1\xb1", {ContentKind::foreign, "an Office document", "export the sheet as .csv"}},
    Signature{0, "GIF87a", {ContentKind::foreign, "a GIF image", to_png}},
    Signature{0, "GIF89a", {ContentKind::foreign, "a GIF image", to_png}},
    Signature{8, "WEBPVP8", {ContentKind::foreign, "a WebP image", to_png}},
    Signature{4, "ftypheic", {ContentKind::foreign, "a HEIF image", to_png}},
    Signature{4, "ftypavif", {ContentKind::foreign, "an AVIF image", to_png}},
    Signature{4, "jP  \r\n\x87\n", {ContentKind::foreign, "a JPEG 2000 image", to_png}},
    Signature{0, "P7\nWIDTH", {ContentKind::foreign, "a PAM image", to_png}},
    Signature{0, "\x76\x2f\x31\x01", {ContentKind::foreign, "an OpenEXR image", to_npy}},
    Signature{128, "DICM\x02\0"sv, {ContentKind::foreign, "a DICOM image", to_npy}},
    Signature{8, "WAVEfmt ", {ContentKind::foreign, "a WAV recording", to_npy}},
    Signature{0, "ICOL\0"sv, {ContentKind::foreign, "a binary table of NIH Image", "export it from ImageJ as .csv"}},
};

/// "BM" alone is too common a start, so the header size that follows must be that of a known BMP version.
bool starts_as_bmp(std::string_view start) {
  return start.size() > 18 && starts_with(start, "BM") && start.substr(15, 3) == "\0\0\0"sv &&
         "\x0c\x28\x34\x38\x40\x6c\x7c"sv.find(start[14]) != std::string_view::npos;
}

bool starts_as_pnm(std::string_view start) {
  if (start.size() < 4 || start[0] != 'P' || start[1] < '1' || start[1] > '6' || !is_space(start[2])) return false;
  const std::string_view rest = trim(start.substr(2));
  return !rest.empty() && (rest.front() == '#' || is_digit(rest.front()));
}

/// Whether the first line below the titles holds only the letters of a sequence.
bool has_sequence_line(std::string_view start) {
  do {
    start = trim(start.substr(std::min(start.find_first_of("\r\n"), start.size())));
  } while (starts_with(start, ">") || starts_with(start, ";"));
  const std::string_view line = trim(start.substr(0, start.find_first_of("\r\n")));
  return !line.empty() &&
         std::all_of(line.begin(), line.end(), [](char c) { return is_letter(c) || c == '*' || c == '-'; });
}

/// Raw bytes may be printable too, so text must also have a line end or consist of numbers.
bool starts_as_text(std::string start) {
  if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff")) {
    start.erase(std::remove(start.begin(), start.end(), '\0'), start.end());
  }
  const auto is_control = [](unsigned char c) { return c < ' ' && !is_space(static_cast<char>(c)) && c != 0x1a; };
  const auto beyond_ascii = std::count_if(start.begin(), start.end(), [](unsigned char c) { return c > '~'; });
  if (std::any_of(start.begin(), start.end(), is_control) || beyond_ascii > 3 + static_cast<int>(start.size()) / 4) {
    return false;
  }
  const bool has_words = std::any_of(start.begin(), start.end(), [](char c) { return is_digit(c) || is_letter(c); });
  const bool all_numbers = start.find_first_not_of("0123456789abcdefABCDEFx+-.,;[]{} \t") == std::string::npos &&
                           start.find_first_of(",; \t") != std::string::npos;
  return has_words && (all_numbers || start.find_first_of("\r\n") != std::string::npos);
}

}  // namespace

Content content_of(const InputFile& file) {
  const std::string bytes = file.start(1 << 14);
  const std::string_view start = bytes;
  for (const Signature& signature : signatures) {
    if (starts_with(start.substr(std::min(signature.offset, start.size())), signature.bytes)) return signature.content;
  }
  if (starts_as_bmp(start)) return {ContentKind::bmp, "a BMP image", as_image};
  if (starts_as_pnm(start)) return {ContentKind::pnm, "a PNM image", as_image};
  const bool is_text = starts_as_text(bytes);
  const std::string_view text = trim(start.substr(starts_with(start, "\xef\xbb\xbf") ? 3 : 0));
  const auto is_sequence = [&](std::initializer_list<std::string_view> endings) {
    return has_ending(file.name(), endings) || (is_text && has_sequence_line(text));
  };
  if ((starts_with(text, ">") || starts_with(text, ";")) && is_sequence({".fa", ".fasta", ".fna", ".faa", ".fas"})) {
    return {ContentKind::fasta, "a FASTA file", "give format: fasta for the bases alone"};
  }
  if (starts_with(text, "@") && is_sequence({".fq", ".fastq"})) {
    return {ContentKind::fastq, "a FASTQ file", "convert it to FASTA and give format: fasta for the bases alone"};
  }
  if (!is_text) return {};
  return {ContentKind::text, "text", "give format: text for the numbers in it"};
}

}  // namespace perch::app
