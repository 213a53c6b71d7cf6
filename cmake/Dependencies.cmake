# The libraries of the whole application.

find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Core Gui Svg Widgets Concurrent Test)
find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore RenderingCore RenderingOpenGL2)

# For libraries whose own CMake packages are absent or pull in more than we link.
function(fluxscope_import name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(imported::${name} UNKNOWN IMPORTED)
  set_target_properties(imported::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                     INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

fluxscope_import(netcdf netcdf.h netcdf)
fluxscope_import(hdf5 hdf5.h hdf5)
fluxscope_import(gdal gdal.h gdal)
fluxscope_import(udunits udunits2.h udunits2)
fluxscope_import(deflate libdeflate.h deflate)
fluxscope_import(isal isa-l.h isal)
fluxscope_import(muparser muParser.h muparser)
fluxscope_import(zstd zstd.h zstd)
fluxscope_import(blosc blosc.h blosc)
fluxscope_import(curl curl/curl.h curl)
fluxscope_import(crypto openssl/evp.h crypto)
fluxscope_import(adbc arrow-adbc/adbc.h adbc_driver_manager)
fluxscope_import(geos geos_c.h geos_c)
