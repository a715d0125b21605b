# A user's project, which takes Boxwood from the folder SOURCES or else as installed.
cmake_minimum_required(VERSION 3.24)
project(user LANGUAGES C)

if(SOURCES)
  add_subdirectory(${SOURCES} boxwood EXCLUDE_FROM_ALL)
else()
  find_package(boxwood 0.1 REQUIRED)
endif()

foreach(kind static shared)
  add_executable(with_${kind} first_query.c)
  target_link_libraries(with_${kind} PRIVATE boxwood::${kind})
endforeach()

if(WITH_MPI)
  find_package(boxwood 0.1 REQUIRED COMPONENTS mpi)
  add_executable(with_mpi sample.c)
  target_link_libraries(with_mpi PRIVATE boxwood::mpi)
endif()
