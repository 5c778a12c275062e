#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

#include "climate/forecast/forecast.hpp"
#include "climate/metrics/comparison.hpp"

namespace rackcast {

// Refuses, before any work is done, any file but a page that rackcast wrote and that is unchanged.
void refuse_report_over_other_file(const std::filesystem::path& file);

// `source` is the history's path. Each page has the number of the warnings given so far.
void write_history_page(const Metrics& metrics, const std::filesystem::path& source, const Warnings& warnings,
                        const std::filesystem::path& file, const std::stop_token& stop = {});

void write_experiments_page(const std::vector<LabelledMetrics>& rows, const Warnings& warnings,
                            const std::filesystem::path& file);

void write_forecast_page(const Forecast& forecast, const ForecastRequest& request, const Warnings& warnings,
                         const std::filesystem::path& file, const std::stop_token& stop = {});

}  // namespace rackcast
