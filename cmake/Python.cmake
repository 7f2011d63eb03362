# The compiled part of the Python package, mlpsweep._core. It links no MPI.

# pyenv and the like can hide the Python that has the package's libraries, so look for that one.
foreach(candidate ${mpi_folder}/python3 python3 /usr/bin/python3)
  if(NOT Python_EXECUTABLE)
    execute_process(COMMAND ${candidate} -c "import h5py, sys; print(sys.executable)" ERROR_QUIET
                    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(found)
      set(Python_EXECUTABLE ${found} CACHE FILEPATH "The Python to build the package for" FORCE)
    endif()
  endif()
endforeach()

if(MLPSWEEP_PROGRAM)
  set(need QUIET)
else()
  set(need REQUIRED)
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG ${need})
endif()
if(NOT pybind11_FOUND)
  message(STATUS "No Python 3.11 headers or no pybind11 2.10: Python will read results, but not train")
  return()
endif()

file(GLOB python_sources CONFIGURE_DEPENDS src/python/*.cpp)
Python_add_library(python MODULE WITH_SOABI ${python_sources})
target_link_libraries(python PRIVATE search study pybind11::headers)
target_compile_options(python PRIVATE -O1)  # It only hands values over, and builds in half the time.
# Libraries from site modules or a conda environment are then found without either being loaded.
set_target_properties(python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH_USE_LINK_PATH ON)

# With this link the checkout's own package trains, as `PYTHONPATH=analysis` finds it.
if(PROJECT_BINARY_DIR STREQUAL ${PROJECT_SOURCE_DIR}/build)
  add_custom_command(
    TARGET python POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink ../../build/$<TARGET_FILE_NAME:python>
            ${PROJECT_SOURCE_DIR}/analysis/mlpsweep/$<TARGET_FILE_NAME:python>)
endif()
