# The optional library and program for MPI. They use the public headers alone.
option(BOXWOOD_MPI "Build boxwood_mpi and boxwood-mpi if MPI is found" ON)
if(BOXWOOD_MPI AND NOT CMAKE_CROSSCOMPILING)
  find_package(MPI QUIET COMPONENTS C GLOBAL)
endif()
if(NOT TARGET MPI::MPI_C)
  message(STATUS "Without MPI, boxwood_mpi and boxwood-mpi are skipped")
  return()
endif()
set(BOXWOOD_HAS_MPI TRUE PARENT_SCOPE)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(boxwood_mpi_objects OBJECT ${sources})
set_target_properties(boxwood_mpi_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(boxwood_mpi_objects PUBLIC include ../include)
target_compile_definitions(boxwood_mpi_objects PRIVATE _GNU_SOURCE)
target_compile_options(boxwood_mpi_objects PRIVATE -ffp-contract=off -fno-math-errno)
target_link_libraries(boxwood_mpi_objects PUBLIC MPI::MPI_C m)

add_library(boxwood_mpi SHARED $<TARGET_OBJECTS:boxwood_mpi_objects>)
add_library(boxwood::mpi ALIAS boxwood_mpi)
set_target_properties(boxwood_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(boxwood_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(boxwood_mpi PUBLIC boxwood::shared MPI::MPI_C)
target_link_options(boxwood_mpi PRIVATE LINKER:--no-undefined)

file(GLOB sources CONFIGURE_DEPENDS program/*.c)
add_executable(boxwood_mpi_cli ${sources})
set_target_properties(boxwood_mpi_cli PROPERTIES OUTPUT_NAME boxwood-mpi)
target_include_directories(boxwood_mpi_cli PRIVATE src)
target_link_libraries(boxwood_mpi_cli PRIVATE boxwood_mpi_objects boxwood_commands)

# For the tests. Any number of ranks may start as any user, and they keep to this machine's memory
# and loopback.
set(BOXWOOD_MPI_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_osc=sm OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl,-opencl PARENT_SCOPE)
