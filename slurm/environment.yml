# Everything that mlpsweep needs to build, run and test, without root. setup.sh installs it in .env/.
name: mlpsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - openmpi >=5
  - openblas
  - hdf5 * nompi*
  - libboost-devel
  - libhwy
  - fmt
  - zlib
  - xxhash
  - libiconv
  - libutf8proc
  - nlohmann_json
  # The Python package.
  - python >=3.11
  - h5py
  - jinja2
  - matplotlib-base
  - onnx
  - pandas
  - pybind11
  - python-xxhash
  - scipy
  # The tests.
  - doctest
  - h5netcdf
  - mpi4py
  - onnxruntime
  - pip
  - pytest
  - scikit-learn
  - setuptools
  - wheel
  - xarray
