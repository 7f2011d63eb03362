# What `cmake --install` and CPack give.
include(GNUInstallDirs)

install(TARGETS mlpsweep)
# Libraries from site modules or a conda environment are then found without either being loaded.
set_target_properties(mlpsweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# Under /usr, this is where Debian's Python looks.
set(python_folder lib/python3/dist-packages)
install(DIRECTORY analysis/mlpsweep DESTINATION ${python_folder} PATTERN __pycache__ EXCLUDE)
file(RELATIVE_PATH package_folder /${CMAKE_INSTALL_BINDIR} /${python_folder})
configure_file(analysis/mlpsweep-report.in installed/mlpsweep-report @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/installed/mlpsweep-report TYPE BIN)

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
python3-xxhash")
include(CPack)
