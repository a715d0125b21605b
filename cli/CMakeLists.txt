add_executable(boxwood_cli
  main.c buffer.c device.c options.c report.c scene.c
  commands/devices.c commands/info.c commands/picture.c commands/query.c
  inspect/compare.c inspect/describe.c inspect/export.c inspect/trial.c
  io/csv.c io/input.c io/number.c io/output.c io/png_file.c io/record.c
  mesh/knot.c mesh/load.c mesh/mesh.c mesh/ply.c mesh/ply_header.c mesh/triangulate.c
  picture/camera.c picture/render.c picture/shade.c)
set_target_properties(boxwood_cli PROPERTIES OUTPUT_NAME boxwood)
target_include_directories(boxwood_cli PRIVATE .)
target_link_libraries(boxwood_cli PRIVATE boxwood::static m)

find_package(PNG 1.6 QUIET)
if(PNG_FOUND)
  target_compile_definitions(boxwood_cli PRIVATE BOXWOOD_HAS_PNG)
  target_link_libraries(boxwood_cli PRIVATE PNG::PNG)
else()
  message(STATUS "libpng not found: `boxwood render` and `boxwood demo` will not be available")
endif()
set(BOXWOOD_HAS_PNG ${PNG_FOUND} PARENT_SCOPE)
