# Usage: cmake -D ESBUILD=PROGRAM -D UPLOT=FOLDER -D TARGET=FILE.cpp -P fill_page.cmake
# Fills page.html with the bundled script, the styles and uPlot, and writes it as the two C++ strings around the data.
cmake_minimum_required(VERSION 3.28)

execute_process(COMMAND ${ESBUILD} main.js --bundle --format=esm --log-level=warning
                WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR} OUTPUT_VARIABLE SCRIPT COMMAND_ERROR_IS_FATAL ANY)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css STYLE)
file(READ ${CMAKE_CURRENT_LIST_DIR}/print.css PRINT_STYLE)
file(READ ${UPLOT}/LICENSE UPLOT_LICENCE)
file(READ ${UPLOT}/dist/uPlot.min.css UPLOT_STYLE)
file(READ ${UPLOT}/dist/uPlot.iife.min.js UPLOT_SCRIPT)

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
foreach(part UPLOT_LICENCE UPLOT_STYLE UPLOT_SCRIPT STYLE PRINT_STYLE SCRIPT)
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
