#include "data/cf/companions.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "data/cf/cf_file.h"
#include "data/cf/packing.h"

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

using Indices = std::vector<size_t>;

struct Loan {
    DatasetPtr lender;
    const Variable* variable;
    std::vector<Indices> orders;  // for each dimension, as `matching` gives them
};

const Variable* axisOf(const Dataset& dataset, const Dimension& dimension) {
    const Variable* axis = dataset.header().variable(dimension.name);
    return axis && axis->dimensions.size() == 1 && axis->type != SampleType::Other ? axis : nullptr;
}

// Where the lender keeps each point of the borrower's axis, which may have been cut or turned round since.
// Empty if they agree, and nothing if it lacks a point.
std::optional<Indices> matching(const Dataset& own, size_t length, const Dataset& lender,
                                const Dimension& dimension) {
    const Variable* wanted = axisOf(own, dimension);
    const Variable* offered = axisOf(lender, dimension);
    if (!wanted || !offered) return length == dimension.length ? std::optional(Indices()) : std::nullopt;
    const std::vector<double> points = Packing::readCoordinate(lender, *offered);
    const std::vector<double> needed = Packing::readCoordinate(own, *wanted);
    const double period = roleOf(*offered) == Role::Longitude ? 360 : std::numeric_limits<double>::infinity();
    const auto agree = [&](double a, double b) {
        return std::abs(std::remainder(a - b, period)) <= 2e-7 * (std::abs(a) + std::abs(b)) + 1e-6;
    };
    if (std::ranges::equal(needed, points, agree)) return Indices();
    Indices indices;
    for (const double point : needed) {
        indices.push_back(std::ranges::find_if(points, std::bind_front(agree, point)) - points.begin());
        if (indices.back() == points.size()) return {};
    }
    return indices;
}

void readReordered(const Loan& loan, const Slab& slab, std::span<std::byte> samples) {
    Slab whole = {Indices(slab.count.size()), {}};
    for (const Dimension& dimension : loan.variable->dimensions) whole.count.push_back(dimension.length);
    const size_t width = sampleBytes(loan.variable->type);
    std::vector<std::byte> stored(product(whole.count) * width);
    loan.lender->read(*loan.variable, whole, stored);
    for (size_t n = 0; n * width < samples.size(); ++n) {
        size_t from = 0;
        for (size_t d = slab.count.size(), rest = n, stride = 1; d-- > 0;
             rest /= slab.count[d], stride *= whole.count[d]) {
            const size_t index = slab.start[d] + rest % slab.count[d];
            from += stride * (loan.orders[d].empty() ? index : loan.orders[d][index]);
        }
        std::copy_n(&stored[from * width], width, &samples[n * width]);
    }
}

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
        std::map<std::pair<const Dataset*, std::string>, std::optional<Indices>> matches;
        for (Loan loan : offers) {
            if (names.contains(loan.variable->name)) continue;
            Variable variable = *loan.variable;
            for (Dimension& dimension : variable.dimensions) {
                const auto [match, isNew] =
                    matches.try_emplace({loan.lender.get(), dimension.name}, Indices());
                if (isNew && lengths.contains(dimension.name))
                    match->second = matching(*own_, lengths.at(dimension.name), *loan.lender, dimension);
                if (!match->second) break;
                loan.orders.push_back(*match->second);
                if (!match->second->empty()) dimension.length = match->second->size();
            }
            if (loan.orders.size() < variable.dimensions.size()) continue;
            variable.attributes[borrowedMark] = {};
            variable.coarseFactors.clear();
            names.insert(variable.name);
            loans_.emplace(variable.name, std::move(loan));
            header_.variables.push_back(std::move(variable));
        }
    }

    const std::string& path() const override { return own_->path(); }
    const Header& header() const override { return header_; }
    bool isRemote() const override { return own_->isRemote(); }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const auto found = loans_.find(variable.name);
        if (found == loans_.end()) {
            own_->read(variable, slab, samples);
        } else if (const Loan& loan = found->second; std::ranges::all_of(loan.orders, &Indices::empty)) {
            loan.lender->read(*loan.variable, slab, samples);
        } else {
            readReordered(loan, slab, samples);
        }
    }

private:
    DatasetPtr own_;
    Header header_;
    std::map<std::string, Loan> loans_;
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
