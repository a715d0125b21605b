# The Python package. It is laid out in this folder of the build, which can go on PYTHONPATH.
if(SKBUILD)
  set(required REQUIRED)
endif()
find_package(Python 3.10 QUIET ${required} COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  enable_language(CXX)
  find_package(nanobind CONFIG QUIET ${required})
endif()
if(NOT nanobind_FOUND)
  message(STATUS "Python's headers or nanobind were not found, so the Python package is skipped")
  return()
endif()

# Our warnings are for our own sources, and not for nanobind's.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/boxwood CONFIGURE_DEPENDS boxwood/*.*)

# Makes a package in `folder` whose extension links `library`, and a test of it.
function(boxwood_package name folder library)
  cmake_parse_arguments(PARSE_ARGV 3 "" "" "" "SOURCES;PYTEST")
  set(package ${folder}/boxwood)
  nanobind_add_module(boxwood_${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${_SOURCES})
  set_target_properties(boxwood_${name} PROPERTIES
    OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
  target_link_libraries(boxwood_${name} PRIVATE ${library} boxwood_files)
  # Frameworks bring CUDA runtimes of their own, which ours must not meet.
  target_link_options(boxwood_${name} PRIVATE LINKER:--exclude-libs,ALL)

  file(MAKE_DIRECTORY ${package})
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/boxwood/${file} ${package}/${file} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${package}/include SYMBOLIC)

  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest ${_PYTEST}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PYTHONPATH=${folder})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
boxwood_package(python ${CMAKE_CURRENT_BINARY_DIR} boxwood::static SOURCES ${sources})
target_compile_options(boxwood_python PRIVATE ${warnings})

# The same objects on the emulated GPU, which no framework's arrays can be on.
if(TARGET boxwood_emulated)
  boxwood_package(python_emulated ${CMAKE_CURRENT_BINARY_DIR}/emulated boxwood_emulated
    SOURCES $<TARGET_OBJECTS:boxwood_python>
    PYTEST -k "cuda and not (torch or cupy or jax or streams)")
endif()

install(TARGETS boxwood_python LIBRARY DESTINATION boxwood COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION boxwood
  COMPONENT python EXCLUDE_FROM_ALL)
