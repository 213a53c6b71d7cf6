fluxscope_library(render_kernels FOLDERS . PUBLIC fluxscope_analysis_kernels)

# Their plain loops gain from the vectoriser.
set_source_files_properties(voxel_step.cpp live_volume.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
