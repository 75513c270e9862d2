# The image decoders, as the target perch_images. Any prefix in CMAKE_PREFIX_PATH can supply them.

find_package(PNG REQUIRED)
find_package(JPEG REQUIRED) # libjpeg-turbo, for the Huffman tables that webcams leave out
find_path(EXIF_INCLUDE_DIR libexif/exif-data.h REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

add_library(perch_images INTERFACE)
target_include_directories(perch_images SYSTEM INTERFACE ${EXIF_INCLUDE_DIR})
target_link_libraries(perch_images INTERFACE PNG::PNG JPEG::JPEG ${EXIF_LIBRARY})
