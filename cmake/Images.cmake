# The image decoders, as the target perch_images. Any prefix in CMAKE_PREFIX_PATH can supply them.

find_package(PNG REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

# stb is a header that holds its own code. Only its JPEG and BMP decoders are compiled, without Perch's warnings,
# and without its assertions, which a damaged file can trip.
set(stb_source ${CMAKE_CURRENT_BINARY_DIR}/stb_image.cpp)
file(CONFIGURE OUTPUT ${stb_source} CONTENT "#define STB_IMAGE_IMPLEMENTATION\n#include <stb_image.h>\n")
add_library(perch_images STATIC ${stb_source})
target_include_directories(perch_images SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_compile_definitions(perch_images PRIVATE STBI_ONLY_JPEG STBI_ONLY_BMP STBI_NO_STDIO STBI_NO_LINEAR NDEBUG)
target_link_libraries(perch_images PUBLIC PNG::PNG)
