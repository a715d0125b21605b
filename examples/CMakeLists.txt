add_executable(first_query first_query.c)
target_link_libraries(first_query PRIVATE boxwood::shared)

add_test(NAME example_first_query COMMAND first_query)
set_tests_properties(example_first_query PROPERTIES PASS_REGULAR_EXPRESSION
  "^the ray hits face 0 at t = 3\nthe closest point is \\(2, 1, 0\\), at distance 5\n$")

add_library(example_common STATIC common/example.c common/meshes.c)
target_link_libraries(example_common PUBLIC boxwood::static m)
if(BOXWOOD_HAS_CUDA)
  target_compile_definitions(example_common PUBLIC EXAMPLE_CUDA)
  target_link_libraries(example_common PUBLIC CUDA::cudart_static)
endif()

function(boxwood_example name test_size)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE example_common)
  if(BOXWOOD_HAS_CUDA)
    target_sources(${name} PRIVATE ${name}/kernel.cu)
  endif()
  foreach(device cpu cuda)
    add_test(NAME example_${name}_${device} COMMAND ${name} ${device} ${test_size})
  endforeach()
  set_tests_properties(example_${name}_cuda PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

boxwood_example(lidar 8 lidar/check.c lidar/main.c)
boxwood_example(photons 20000 photons/main.c)
