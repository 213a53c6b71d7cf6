// What the operations on a library share: the options that choose its measurements, and their SQL.
#pragma once

#include "analysis/operation/operation.h"
#include "data/library/views.h"

namespace fluxscope {

Parameter versionParameter();
Parameter branchParameter();
Parameter observedParameter(bool isRequired);
Parameter platformParameter();
Parameter datesParameter(const std::string& zone);
Parameter flagsParameter();

// A plan that is not split. An option that is not declared counts as not given.
class Inquiry;
using Answer = std::function<Result(const Inquiry&)>;
std::function<Plan(const SourcePtr&, const Arguments&)> inquiring(Answer answer);

class Inquiry {
public:
    // At --version. Only the views that `mentions` names are made, if it is given.
    Inquiry(const std::string& folder, Arguments given, const std::string& mentions = {});

    // --var and --platform. Throws, with the choices, if one is not there.
    std::string named() const;
    // --time, of that expression.
    std::string dated(const std::string& time) const;
    std::string flagged() const;
    // All of these, for measurements by their local time and for days.
    std::string ofMeasurements() const;
    std::string ofDays() const;

    // Throws unless the chosen measurements have one value of that column of `days`, which it returns.
    std::string onlyOne(const std::string& column, const std::string& remedy) const;

    // How many values --flags leaves out, if any.
    std::vector<std::string> notes() const;

    // Empty if it is not known.
    std::string quantityOf(const std::string& variable) const;

    Arguments arguments;
    Library library;
    int version;
    Database database;
};

// Of a date such as 2010-07, or an inclusive range.
Interval datesIn(const std::string& text);

// Lines, or names with commas between them unless `known` has them whole.
std::vector<std::string> namesListed(const std::string& text, std::span<const std::string> known);

}  // namespace fluxscope
