add_executable(cli_number_test number_test.c)
target_include_directories(cli_number_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cli_number_test PRIVATE boxwood_files m)
add_test(NAME cli_numbers COMMAND cli_number_test)

add_executable(cli_allocation_test allocation_test.c)
target_link_libraries(cli_allocation_test PRIVATE boxwood_files)
target_compile_definitions(cli_allocation_test PRIVATE _GNU_SOURCE)
target_link_options(cli_allocation_test PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=asprintf,--wrap=free)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
foreach(topic allocations arrays assimp collide commands distances inspect manual meshes
    output pictures ply saved text)
  add_test(NAME cli_${topic} COMMAND ${Python3_EXECUTABLE} -B -m unittest test_${topic}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${topic} PROPERTIES ENVIRONMENT BOXWOOD=$<TARGET_FILE:boxwood_cli>)
  if(NOT Python3_FOUND OR (topic STREQUAL "pictures" AND NOT BOXWOOD_HAS_PNG)
     OR (topic STREQUAL "assimp" AND NOT BOXWOOD_HAS_ASSIMP))
    set_tests_properties(cli_${topic} PROPERTIES DISABLED TRUE)
  endif()
endforeach()
# These start the program hundreds of times to test files, and CUDA's start-up would dominate.
set_property(TEST cli_arrays cli_assimp cli_meshes cli_output cli_ply cli_text
  APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=)
