fluxscope_library(data
  FOLDERS core time units grid field align region table dataset chunks netcdf gdal zarr write cf source stream remote ssh sql library archive
  PUBLIC fluxscope_device TBB::tbb
  PRIVATE imported::netcdf imported::hdf5 imported::gdal imported::udunits imported::deflate imported::zstd
          imported::isal imported::muparser imported::blosc imported::curl imported::adbc nlohmann_json::nlohmann_json)

# At -O2, loops of unknown length are not vectorised.
set_source_files_properties(align/remap.cpp cf/packing.cpp source/formula_program.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS FLUXSCOPE_VERSION="${PROJECT_VERSION}")
