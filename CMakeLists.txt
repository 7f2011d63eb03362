cmake_minimum_required(VERSION 3.22)
project(mlpsweep VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Never -ffast-math: it lets a net of NaNs pass for converged. Products are fused only where a
# kernel asks, so a result does not depend on what the compiler chose to inline.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                    -fno-math-errno)
# GCC warns falsely of overlap in std::string's operator+, and takes a unity build's files for headers.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-subobject-linkage>")

# Each module is compiled as one file, which builds and lints several times faster from cold.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each module as one file")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Highway includes this file again for each instruction set.
set_property(SOURCE src/kernels/kernels.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
# The fuzzers never reach it, and instrumenting it for them takes many minutes.
set_property(SOURCE src/kernels/kernels.cpp PROPERTY COMPILE_OPTIONS
             $<$<CONFIG:Fuzz>:-fno-sanitize=all>)

# The Python package's compiled part is a shared library that holds the modules.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

option(MLPSWEEP_PROGRAM "Build the program, which needs MPI, and not only the Python package" ON)
option(MLPSWEEP_TESTS "Build the C++ tests and benchmarks" OFF)

# Each minimum is Debian 12's version, the oldest that is tested, unless a comment says otherwise.
if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR "mlpsweep needs GCC 12 or Clang 14; docs/install.md has a route for older systems")
endif()
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)  # The first that can turn file locks off.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt 9.1 REQUIRED)
find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB 1.2.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas>=0.3.21)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc>=2.6)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash>=0.8.0)  # XXH3 is stable from here.

# One library for each folder of src/. USES names the modules that it may include.
function(add_module name)
  cmake_parse_arguments(arg "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC include PRIVATE src/${name})
  target_link_libraries(${name} PUBLIC fmt::fmt ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()

add_module(base LIBRARIES Threads::Threads PkgConfig::xxHash)
add_module(kernels USES base LIBRARIES PkgConfig::Highway PkgConfig::OpenBLAS ${CMAKE_DL_LIBS})
add_module(h5 USES base LIBRARIES hdf5::hdf5 hdf5::hdf5_hl)
add_module(data USES h5 LIBRARIES Iconv::Iconv ZLIB::ZLIB PkgConfig::utf8proc)

add_module(encode USES data)
add_module(net USES kernels)
add_module(train USES net)
add_module(model USES net encode)
add_module(sweep USES train model LIBRARIES Boost::headers)
add_module(select USES sweep LIBRARIES Boost::headers)
add_module(search USES select)
add_module(store USES select LIBRARIES Threads::Threads)
add_module(farm USES sweep LIBRARIES Threads::Threads)
add_module(study USES farm store)

if(MLPSWEEP_PROGRAM)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
  find_package(nlohmann_json 3.11 REQUIRED)
  add_module(mpi USES farm LIBRARIES MPI::MPI_CXX)
  file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
  add_executable(mlpsweep ${cli_sources})
  target_link_libraries(mlpsweep PRIVATE search study mpi Boost::program_options
                        nlohmann_json::nlohmann_json)
endif()

# Results files record the commit, so a new one configures again.
execute_process(COMMAND git --git-dir=${PROJECT_SOURCE_DIR}/.git rev-parse --short=12 HEAD
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB commit_log .git/logs/HEAD)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${commit_log})
set_property(SOURCE src/study/version.cpp PROPERTY COMPILE_DEFINITIONS
             MLPSWEEP_VERSION="${PROJECT_VERSION}" MLPSWEEP_COMMIT="${commit}")

get_filename_component(mpi_folder "${MPIEXEC_EXECUTABLE}" DIRECTORY)
include(cmake/Python.cmake)

# Writes the package's commands into a folder of the build. They find it at `package_folder`.
function(add_launchers folder package_folder)
  set(entry_module mlpsweep)
  configure_file(analysis/launcher.in ${folder}/mlpsweep-report @ONLY)
  set(entry_module mlpsweep.export)
  configure_file(analysis/launcher.in ${folder}/mlpsweep-export @ONLY)
endfunction()
file(RELATIVE_PATH package_folder ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/analysis)
add_launchers(. ${package_folder})

include(cmake/Install.cmake)

if(MLPSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
