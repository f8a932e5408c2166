# cmake -B build && cmake --build build && build/mean
# Add -DCMAKE_PREFIX_PATH=PREFIX to the first if pkg-config does not find Kiln.
cmake_minimum_required(VERSION 3.16)
project(mean CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(kiln REQUIRED IMPORTED_TARGET kiln)

add_executable(mean mean.cc)
target_compile_features(mean PRIVATE cxx_std_11)
target_link_libraries(mean PRIVATE PkgConfig::kiln)
