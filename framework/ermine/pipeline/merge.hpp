#pragma once

#include <ermine/model/params.hpp>
#include <ermine/output/output_folder.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

/// Joins the cells that these folders hold, and writes the study's files. It computes nothing and fills in no
/// default, so the results and the saved spec are those of the build that ran the shards.
Results merge_shards(const std::vector<std::string>& shards, const PluginSource& plugins, OutputFolder& folder);

}  // namespace ermine
