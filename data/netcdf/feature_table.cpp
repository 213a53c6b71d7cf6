#include "data/netcdf/feature_table.h"

#include <netcdf.h>
#include <netcdf_mem.h>

#include <charconv>
#include <cmath>
#include <format>

#include "data/cf/packing.h"
#include "data/core/atomic_file.h"
#include "data/core/memory.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/netcdf/netcdf_header.h"
#include "data/time/time_units.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// Our own readers leave text alone, and these files keep names and flags as text.
class File final : public Dataset {
public:
    explicit File(std::string path) : path_(std::move(path)) {
        if (std::filesystem::file_size(path_) > memoryBudget() / 2)
            throw Error("it is too large to import at once", "split it by time");
        bytes_ = textIn(path_).value_or("") + std::string(1 << 16, 0);  // NetCDF-C reads ahead
        const auto lock = lockNetcdf();
        // By its name, NetCDF-C would start a shell.
        checkNetcdf(nc_open_mem("/", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_), path_);
        header_ = readNetcdfHeader(id_, path_);
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() override {
        const auto lock = lockNetcdf();
        nc_close(id_);
    }

    const std::string& path() const override { return path_; }
    const Header& header() const override { return header_; }
    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const auto lock = lockNetcdf();
        checkNetcdf(nc_get_vara(id_, variable.id, slab.start.data(), slab.count.data(), samples.data()),
                    path_);
    }

    nc_type typeOf(const Variable& variable) const {
        const auto lock = lockNetcdf();
        nc_type type = NC_NAT;
        nc_inq_vartype(id_, variable.id, &type);
        return type;
    }

    // `width` is that of each, if they are arrays of letters.
    std::vector<std::string> texts(const Variable& variable, size_t count, size_t width) const {
        std::vector<std::string> all(count);
        std::string letters(count * width, 0);
        std::vector<char*> strings(width == 0 ? count : 0);
        const auto lock = lockNetcdf();
        checkNetcdf(width == 0 ? nc_get_var_string(id_, variable.id, strings.data())
                               : nc_get_var_text(id_, variable.id, letters.data()),
                    path_);
        for (size_t n = 0; n < count; ++n)
            all[n] = trimmed(width > 0    ? letters.substr(n * width, width).c_str()
                             : strings[n] ? strings[n]
                                          : "");  // NOLINT(readability-redundant-string-cstr)
        nc_free_string(strings.size(), strings.data());
        return all;
    }

private:
    std::string path_;
    std::string bytes_;
    int id_ = 0;
    Header header_;
};

size_t sizeOf(std::span<const Dimension> dimensions) {
    size_t size = 1;
    for (const Dimension& dimension : dimensions) size *= dimension.length;
    return size;
}

std::string coordinateOf(const Variable& variable) {
    const std::string units = lowerCase(variable.text("units")), standard = variable.text("standard_name");
    const std::string name = lowerCase(variable.name);
    if (variable.text("cf_role").ends_with("_id") || name == "platform_number") return "platform";
    if (standard == "longitude" ||
        (units.starts_with("degree") && (units.ends_with("east") || units.ends_with("_e"))))
        return "lon";
    if (standard == "latitude" ||
        (units.starts_with("degree") && (units.ends_with("north") || units.ends_with("_n"))))
        return "lat";
    if (contains(units, " since ")) return "time";
    const bool isVertical = standard == "depth" || name == "depth" || variable.text("axis") == "Z" ||
                            variable.attribute("positive");
    return isVertical && conversionFactor(variable.text("units"), "m") ? "depth" : "";
}

// The samples' dimensions, and those of the features that ragged arrays tie them to.
class Samples {
public:
    Samples(const File& file, std::vector<Dimension> dimensions)
        : dimensions_(std::move(dimensions)), own_(dimensions_.size()) {
        for (size_t reached = 0; reached < dimensions_.size(); ++reached) {
            for (const Variable& variable : file.header().variables) tie(file, variable, reached);
        }
    }

    size_t count() const { return sizeOf(std::span(dimensions_).first(own_)); }
    bool covers(std::span<const Dimension> others) const {
        return std::ranges::all_of(
            others, [&](const Dimension& each) { return std::ranges::count(dimensions_, each) > 0; });
    }
    std::vector<size_t> stridesOf(std::span<const Dimension> others) const {
        std::vector<size_t> strides(dimensions_.size());
        for (size_t n = 0; n < others.size(); ++n)
            strides[std::ranges::find(dimensions_, others[n]) - dimensions_.begin()] +=
                sizeOf(others.subspan(n + 1));
        return strides;
    }

    // Along each dimension; empty for a sample of no feature.
    std::vector<size_t> indicesOf(size_t sample) const {
        std::vector<size_t> indices(own_);
        for (size_t n = own_; n-- > 0; sample /= dimensions_[n].length)
            indices[n] = sample % dimensions_[n].length;
        for (const auto& [from, owners] : ties_) {
            const double owner = indices[from] < owners.size() ? owners[indices[from]] : NAN;
            if (!(owner >= 0 && owner < dimensions_[indices.size()].length)) return {};
            indices.push_back(static_cast<size_t>(owner));
        }
        return indices;
    }

private:
    void tie(const File& file, const Variable& variable, size_t from) {
        if (variable.dimensions.size() != 1) return;
        const Dimension own = dimensions_[from];
        if (variable.text("sample_dimension") == own.name && !covers(variable.dimensions)) {
            std::vector<double> owners;
            for (double feature = 0; const double count : Packing::readCoordinate(file, variable)) {
                if (owners.size() + count > own.length)
                    throw Error("the counts of " + variable.name + " exceed its samples",
                                "fetch the file again");
                owners.insert(owners.end(), count > 0 ? static_cast<size_t>(count) : 0, feature++);
            }
            ties_.emplace_back(from, std::move(owners));
            dimensions_.push_back(variable.dimensions[0]);
        }
        for (const Variable& other :
             variable.dimensions[0] == own ? file.header().variables : std::vector<Variable>()) {
            if (other.dimensions.empty() || other.dimensions[0].name != variable.text("instance_dimension") ||
                covers({other.dimensions.data(), 1}))
                continue;
            ties_.emplace_back(from, Packing::readCoordinate(file, variable));
            dimensions_.push_back(other.dimensions[0]);
        }
    }

    std::vector<Dimension> dimensions_;
    size_t own_;
    std::vector<std::pair<size_t, std::vector<double>>> ties_;
};

struct Column {
    const Variable* variable;
    std::string coordinate;
    std::vector<size_t> strides;
    bool isOfSamples = false;
    std::vector<double> numbers;
    std::vector<std::string> texts;

    std::string cell(std::span<const size_t> indices) const {
        const size_t at = std::inner_product(indices.begin(), indices.end(), strides.begin(), size_t{0});
        if (numbers.empty()) return texts[at];
        const double value = numbers[at];
        if (std::isnan(value)) return "";
        if (coordinate == "time")
            return isoTime(Calendar::Standard, std::floor(value)) +
                   std::format("{:.3f}Z", std::min(value - std::floor(value), 0.999)).substr(1);
        return variable->type == SampleType::Float32 ? std::format("{}", static_cast<float>(value))
                                                     : numberText(value);
    }
};

void convert(Column& column) {
    const Variable& variable = *column.variable;
    if (column.coordinate == "time") {
        if (const std::string calendar = variable.text("calendar");
            !calendar.empty() &&
            calendarNamed(calendar).value_or(Calendar::Day360) > Calendar::ProlepticGregorian)
            throw Error(variable.name + " is in the calendar " + calendar + ", in which nothing is observed");
        const TimeUnits units(Calendar::Standard, variable.text("units"));
        for (double& value : column.numbers) value = std::isnan(value) ? value : units.toSeconds(value);
    } else if (column.coordinate == "depth") {
        const bool isHeight = lowerCase(variable.text("positive")) == "up" ||
                              isOneOf(variable.text("standard_name"), {"height", "altitude"});
        const double factor = *conversionFactor(variable.text("units"), "m") * (isHeight ? -1 : 1);
        for (double& value : column.numbers) value *= factor;
    }
}

// Those of the largest variable of numbers.
std::vector<Dimension> sampleDimensionsOf(const Header& header) {
    std::vector<Dimension> most;
    for (const Variable& variable : header.variables) {
        const auto isBounded = [&](const Variable& other) { return other.text("bounds") == variable.name; };
        if (variable.type != SampleType::Other && std::ranges::none_of(header.variables, isBounded) &&
            std::pair(sizeOf(variable.dimensions), variable.dimensions.size()) >
                std::pair(sizeOf(most), most.size()))
            most = variable.dimensions;
    }
    return most;
}

std::vector<Column> columnsOf(const File& file, const Samples& samples, FeatureTable& table) {
    std::vector<Column> columns;
    for (const Variable& variable : file.header().variables) {
        const nc_type type = file.typeOf(variable);
        std::span<const Dimension> dimensions = variable.dimensions;
        const bool isWords = type == NC_CHAR && !samples.covers(dimensions);
        if (isWords) dimensions = dimensions.first(dimensions.size() - 1);
        if (variable.attribute("sample_dimension") || variable.attribute("instance_dimension")) continue;
        Column column = {&variable, coordinateOf(variable)};
        if (!samples.covers(dimensions) ||
            (variable.type == SampleType::Other && type != NC_CHAR && type != NC_STRING)) {
            table.leftOut.push_back(variable.name);
            continue;
        }
        // A station may have profiles, each with a name of its own; and a second time is not a measurement.
        const auto other = std::ranges::find(columns, column.coordinate, &Column::coordinate);
        if (!column.coordinate.empty() && other != columns.end()) {
            const bool isBetter = other->variable->text("cf_role") == "profile_id" ||
                                  (variable.attribute("axis") && !other->variable->attribute("axis"));
            table.leftOut.push_back(isBetter ? other->variable->name : variable.name);
            if (!isBetter) continue;
            columns.erase(other);
        }
        column.strides = samples.stridesOf(dimensions);
        column.isOfSamples =
            sizeOf(dimensions) == samples.count() && column.coordinate.empty() && type != NC_CHAR;
        if (variable.type == SampleType::Other)
            column.texts = file.texts(variable, sizeOf(dimensions),
                                      type == NC_STRING ? 0
                                      : isWords         ? variable.dimensions.back().length
                                                        : 1);
        else
            column.numbers = Packing::readCoordinate(file, variable), convert(column);
        columns.push_back(std::move(column));
    }
    return columns;
}

std::string headingOf(const Column& column, const Header& header, FeatureTable& table) {
    const Variable& variable = *column.variable;
    const Attribute* flags = variable.attribute("flag_values");
    const std::vector<std::string> meanings = split(lowerCase(variable.text("flag_meanings")));
    for (const Variable& other : flags ? header.variables : std::vector<Variable>()) {
        if (std::ranges::count(split(other.text("ancillary_variables")), variable.name) == 0 ||
            std::ranges::count(table.headings, other.name + "_QC") > 0)
            continue;
        for (size_t n = 0; n < std::min(meanings.size(), flags->numbers.size()); ++n) {
            if (contains(meanings[n], "good") || isOneOf(meanings[n], {"pass", "acceptable"}))
                table.goodFlags.push_back(flags->numbers[n]);
        }
        return other.name + "_QC";
    }
    return column.coordinate.empty() ? variable.name : column.coordinate;
}

}  // namespace

FeatureTable readFeatures(const std::string& path,
                          const std::function<void(const std::vector<std::string>&)>& take) {
    openNetcdf(path);  // throws if it is cut short
    const File file(path);
    const Header& header = file.header();
    FeatureTable table = {.isArgo = header.variable("JULD") && header.variable("PLATFORM_NUMBER")};
    const Samples samples(file, sampleDimensionsOf(header));
    const auto isAxis = [&](const std::string& coordinate) {
        return std::ranges::any_of(header.variables, [&](const Variable& each) {
            return coordinateOf(each) == coordinate && each.dimensions.size() == 1 &&
                   each.dimensions[0].name == each.name && each.dimensions[0].length > 1;
        });
    };
    if (isAxis("lon") && isAxis("lat")) throw Error("it is a grid, not observations", "open it as a field");
    if (12.0 * samples.count() * header.variables.size() > memoryBudget())
        throw Error("it is too large to import at once", "split it by time");
    const std::vector<Column> columns = columnsOf(file, samples, table);
    for (const Column& column : columns) {
        table.headings.push_back(headingOf(column, header, table));
        // A number without units for a whole profile or cruise is a label.
        if (!column.isOfSamples && column.variable->text("units").empty())
            table.textHeadings.push_back(table.headings.back());
        if (column.numbers.empty()) table.textHeadings.push_back(table.headings.back());
        table.units.push_back(column.coordinate.empty() ? column.variable->text("units") : "");
    }
    if (table.isArgo) table.goodFlags = {1, 2, 5, 8};
    const bool hasValues = std::ranges::any_of(columns, &Column::isOfSamples);
    std::vector<std::string> cells(columns.size());
    for (size_t sample = 0; sample < samples.count(); ++sample) {
        Progress{currentErrand.stop}.throwIfCancelled();
        const std::vector<size_t> indices = samples.indicesOf(sample);
        bool isFilled = !hasValues;
        for (size_t n = 0; n < columns.size() && indices.size() == columns[n].strides.size(); ++n)
            isFilled |= !(cells[n] = columns[n].cell(indices)).empty() && columns[n].isOfSamples;
        if (isFilled && indices.size() == columns[0].strides.size()) take(cells);
    }
    return table;
}

}  // namespace fluxscope
