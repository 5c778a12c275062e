# Usage: cmake -D UPLOT=FOLDER -D TARGET=FILE.cpp -P bundle.cmake. Fills in page.html, and writes it as C++ strings.
#
# The modules become one, without their imports and exports. So a top-level name must be unique among them all, and
# only main.js, which comes last, may run code of another module when it loads.
cmake_minimum_required(VERSION 3.28)

file(GLOB modules ${CMAKE_CURRENT_LIST_DIR}/*.js)
list(FILTER modules EXCLUDE REGEX "/main\\.js$")
set(SCRIPT "")
foreach(module IN LISTS modules ITEMS ${CMAKE_CURRENT_LIST_DIR}/main.js)
  file(READ ${module} text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND SCRIPT "${text}")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css STYLE)
file(READ ${UPLOT}/LICENSE UPLOT_LICENCE)
file(READ ${UPLOT}/dist/uPlot.min.css UPLOT_STYLE)
file(READ ${UPLOT}/dist/uPlot.iife.min.js UPLOT_SCRIPT)

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
foreach(part UPLOT_LICENCE UPLOT_STYLE UPLOT_SCRIPT STYLE SCRIPT)
  if("${${part}}" MATCHES "</script|</style|<!--")
    message(FATAL_ERROR "${part} holds \"${CMAKE_MATCH_0}\", which would end its place in the page")
  endif()
  string(REPLACE "/*${part}*/" "${${part}}" page "${page}")
endforeach()
string(REPLACE "/*DATA*/" ")page\"sv;\nextern const std::string_view page_after_data = R\"page(" page "${page}")
file(WRITE ${TARGET} "#include <string_view>
namespace rackcast {
using std::operator\"\"sv;
extern const std::string_view page_before_data = R\"page(${page})page\"sv;
}
")
