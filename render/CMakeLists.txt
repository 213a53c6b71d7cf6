fluxscope_library(render
  FOLDERS scene chart layers opaque frame figure map plot
  PUBLIC fluxscope_analysis fluxscope_render_kernels Qt6::Gui
  PRIVATE Qt6::Svg VTK::glad VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore VTK::RenderingCore VTK::RenderingOpenGL2)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(fluxscope_render art BASE ${resources} OPTIONS --no-compress
  FILES ${resources}/coast/land_coarse.bin ${resources}/coast/land_fine.bin ${resources}/colours/maps.txt)
