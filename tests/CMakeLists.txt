find_package(doctest REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           MLPSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One test program for each module that has C++ tests.
foreach(module base h5 kernels data encode net train model sweep select store farm study)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(sources)
    add_executable(test_${module} ${sources})
    target_link_libraries(test_${module} PRIVATE test_main ${module})
    target_compile_options(test_${module} PRIVATE -O1)  # Builds in half the time of -O3.
    add_test(NAME ${module} COMMAND test_${module})
  endif()
endforeach()

# Only the benchmarks build this.
pkg_check_modules(FANN IMPORTED_TARGET fann)
if(FANN_FOUND)
  add_library(c_peers SHARED EXCLUDE_FROM_ALL bench/c_peers.cpp)
  target_link_libraries(c_peers PRIVATE PkgConfig::OpenBLAS floatfann)
  set_target_properties(c_peers PROPERTIES CXX_VISIBILITY_PRESET default)  # For ctypes.
endif()

add_executable(bench_simulate bench/simulate.cpp)
target_include_directories(bench_simulate PRIVATE .)
target_compile_definitions(bench_simulate PRIVATE MLPSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_simulate PRIVATE farm)

add_executable(bench_tune_workers EXCLUDE_FROM_ALL bench/tune_workers.cpp)
target_include_directories(bench_tune_workers PRIVATE .)
target_link_libraries(bench_tune_workers PRIVATE search study)

# Only fuzz/run.sh builds these.
foreach(name read_table settings)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL fuzz/${name}.cpp)
  target_include_directories(fuzz_${name} PRIVATE .)
  target_link_libraries(fuzz_${name} PRIVATE sweep -fsanitize=fuzzer)
endforeach()
