fluxscope_library(data
  FOLDERS core time units grid field dataset chunks netcdf cf source stream
  PUBLIC TBB::tbb
  PRIVATE imported::netcdf imported::hdf5 imported::udunits imported::deflate imported::zstd hwy::hwy)

if(TARGET fluxscope_device)
  target_link_libraries(fluxscope_data PUBLIC fluxscope_device)
endif()
