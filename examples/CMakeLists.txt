add_executable(first_query first_query.c)
target_link_libraries(first_query PRIVATE boxwood::shared)

add_test(NAME example_first_query COMMAND first_query)
set_tests_properties(example_first_query PROPERTIES PASS_REGULAR_EXPRESSION
  "^the ray hits face 0 at t = 3\nthe closest point is \\(2, 1, 0\\), at distance 5\n$")
