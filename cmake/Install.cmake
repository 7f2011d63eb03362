# What `cmake --install` and CPack give.
include(GNUInstallDirs)

# Under /usr, this is where Debian's Python looks.
set(python_folder lib/python3/dist-packages)
if(TARGET python)
  # It is optional, since jobs/run.sh builds the program alone.
  install(TARGETS python DESTINATION ${python_folder}/mlpsweep COMPONENT python OPTIONAL)
endif()
if(NOT MLPSWEEP_PROGRAM)
  return()
endif()

install(TARGETS mlpsweep)
# Libraries from site modules or a conda environment are then found without either being loaded.
set_target_properties(mlpsweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(DIRECTORY analysis/mlpsweep DESTINATION ${python_folder}
        PATTERN __pycache__ EXCLUDE PATTERN *.so EXCLUDE)
file(RELATIVE_PATH package_folder /${CMAKE_INSTALL_BINDIR} /${python_folder})
add_launchers(installed ${package_folder})
install(PROGRAMS ${PROJECT_BINARY_DIR}/installed/mlpsweep-report
                 ${PROJECT_BINARY_DIR}/installed/mlpsweep-export TYPE BIN)

install(DIRECTORY jobs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/mlpsweep USE_SOURCE_PERMISSIONS
        PATTERN run.sh EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "mlpsweep maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Sweeps of small neural nets over width, rate and seed")
set(CPACK_PACKAGE_DESCRIPTION
    "Trains thousands to millions of multilayer perceptrons over MPI, into one HDF5 file.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openmpi-bin, python3-h5py, python3-jinja2, python3-matplotlib, python3-pandas, python3-scipy, \
python3-xxhash, python3-onnx")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-sklearn)
include(CPack)
