# Language level, optimisation, warnings and sanitizers, for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Most of a file's compile time goes to the standard library, and a batch of files pays that once.
# So the private names of one library must differ. Editors do better with this off.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each library's files in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Designated initializers leave fields at their defaults on purpose. Nothing reads errno after a
# maths call, and setting it would keep loops with a square root from being vectorised.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports an overlap inside std::string's own operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(TIC_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

get_directory_property(TIC_PLAIN_OPTIONS COMPILE_OPTIONS)
if(TIC_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${TIC_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Under ASan, g++ sees an uninitialized value inside <regex> itself (GCC bug 105562).
    add_compile_options(-Wno-maybe-uninitialized)
  endif()
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TIC_SANITIZE})
endif()
