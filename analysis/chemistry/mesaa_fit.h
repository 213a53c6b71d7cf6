// Fits the numbers of the MeSAA-type model that the user has not given to a table of observations.
#pragma once

#include <set>

#include "analysis/chemistry/mesaa.h"
#include "analysis/operation/operation.h"

namespace fluxscope {

struct MesaaFit {
    std::map<std::string, std::string> options;  // as they could have been given
    std::set<int> months;                        // of the observations, from 0; empty if they have no dates
    std::vector<std::string> notes;
};

MesaaFit fitMesaa(const Arguments& arguments);

}  // namespace fluxscope
