#include "data/cf/companions.h"

#include <algorithm>
#include <set>

#include "data/cf/cf_file.h"

namespace fluxscope {
namespace {

// Files of one kind have the same variables.
std::string kindOf(const Dataset& dataset) {
    std::string names;
    for (const Variable& variable : dataset.header().variables) names += variable.name + '\n';
    return names;
}

bool isConstant(const Header& header, const Variable& variable) {
    return roleOf(variable) != Role::Time &&
           std::ranges::none_of(variable.dimensions, [&](const Dimension& dimension) {
               const Variable* coordinate = header.variable(dimension.name);
               return coordinate && roleOf(*coordinate) == Role::Time;
           });
}

struct Loan {
    DatasetPtr lender;
    const Variable* variable;
};

class Borrower final : public Dataset {
public:
    Borrower(DatasetPtr own, const std::vector<Loan>& offers)
        : own_(std::move(own)), header_(own_->header()) {
        std::map<std::string, size_t> lengths;
        std::set<std::string> names;
        for (const Variable& variable : header_.variables) {
            names.insert(variable.name);
            for (const Dimension& dimension : variable.dimensions) lengths[dimension.name] = dimension.length;
        }
        const auto clashes = [&](const Dimension& dimension) {
            return lengths.contains(dimension.name) && lengths.at(dimension.name) != dimension.length;
        };
        for (const Loan& offer : offers) {
            if (std::ranges::any_of(offer.variable->dimensions, clashes) ||
                !names.insert(offer.variable->name).second)
                continue;
            header_.variables.push_back(*offer.variable);
            header_.variables.back().attributes[borrowedMark] = {};
            lenders_[offer.variable->name] = offer.lender;
        }
    }

    const std::string& path() const override { return own_->path(); }
    const Header& header() const override { return header_; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const auto lender = lenders_.find(variable.name);
        (lender == lenders_.end() ? own_ : lender->second)->read(variable, slab, samples);
    }

private:
    DatasetPtr own_;
    Header header_;
    std::map<std::string, DatasetPtr> lenders_;
};

}  // namespace

std::vector<DatasetPtr> withCompanions(const std::vector<DatasetPtr>& datasets) {
    std::set<std::string> kinds;
    std::vector<Loan> offers;
    for (const DatasetPtr& dataset : datasets) {
        if (!kinds.insert(kindOf(*dataset)).second) continue;
        for (const Variable& variable : dataset->header().variables) {
            if (isConstant(dataset->header(), variable)) offers.push_back({dataset, &variable});
        }
    }
    if (kinds.size() == 1) return datasets;
    std::vector<DatasetPtr> borrowers(datasets.size());
    std::ranges::transform(datasets, borrowers.begin(),
                           [&](const DatasetPtr& own) { return std::make_shared<Borrower>(own, offers); });
    return borrowers;
}

}  // namespace fluxscope
