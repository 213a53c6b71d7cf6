#include "data/cf/packing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/dataset/samples.h"

namespace fluxscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Classic files have no unsigned types, and mark them with an attribute.
SampleType effectiveType(const Variable& variable) {
    if (lowerCase(variable.text("_Unsigned")) != "true") return variable.type;
    if (variable.type == SampleType::Int8) return SampleType::UInt8;
    if (variable.type == SampleType::Int16) return SampleType::UInt16;
    return variable.type == SampleType::Int32 ? SampleType::UInt32 : variable.type;
}

bool canStore(SampleType type, double value) {
    return isReal(type) || withSampleType(type, [&](auto zero) {
               using Limits = std::numeric_limits<decltype(zero)>;
               return value == std::floor(value) && value >= static_cast<double>(Limits::lowest()) &&
                      value <= static_cast<double>(Limits::max());
           });
}

template <class Sample>
std::unique_ptr<Sample[]> readSamples(const Dataset& dataset, const Variable& variable, const Slab& slab,
                                      size_t count) {
    auto samples = std::make_unique_for_overwrite<Sample[]>(count);
    dataset.read(variable, slab, std::as_writable_bytes(std::span(samples.get(), count)));
    return samples;
}

double numberOr(const Variable& variable, const std::string& name, double fallback) {
    const Attribute* attribute = variable.attribute(name);
    if (!attribute) return fallback;
    if (attribute->numbers.size() != 1 || !std::isfinite(attribute->numbers[0])) {
        throw Error("the " + name + " of " + variable.name + ", '" + attribute->text + "', is not a number",
                    "give it with --set " + variable.name + "." + name + "=NUMBER", {{variable.name, name}});
    }
    return attribute->numbers[0];
}

}  // namespace

Packing::Packing(const Variable& variable, AsCoordinate)
    : type_(effectiveType(variable)),
      scale_(numberOr(variable, "scale_factor", 1)),
      offset_(numberOr(variable, "add_offset", 0)) {
    if (variable.type == SampleType::Other) throw Error(variable.name + " does not hold numbers");
    for (const char* name : {"_FillValue", "missing_value", "MissingValue"}) {
        if (const Attribute* attribute = variable.attribute(name)) addMarkers(*attribute);
    }
    hasOwnMarkers_ = !markers_.empty();
    // A byte has too few values to spare one unasked. Packed integers may use their whole range too, but
    // that cannot be told from a variable that was never written.
    const Attribute* fill = variable.attribute("_FillValue");
    if ((!fill || fill->overridden) && sampleBytes(type_) > 1 && type_ == variable.type) {
        markers_.push_back(defaultFill(type_));
    }
}

Packing::Packing(const Variable& variable) : Packing(variable, AsCoordinate{}) {
    const Attribute* fill = variable.attribute("_FillValue");
    if (fill && !hasOwnMarkers_) {
        fault_ = Error("its _FillValue, " + fill->text + ", is not a value that it can store, so missing " +
                           "cells cannot be told from data",
                       "give the stored one with --set " + variable.name + "._FillValue=NUMBER",
                       {{variable.name, "_FillValue"}});
    }
    // No measured quantity is so large, but many a fill value that its file does not declare.
    if (isReal(type_) && !variable.attribute("valid_range") && !variable.attribute("valid_max")) {
        most_ = 9.9e29;
        least_ = -most_;
    }
    if (const Attribute* range = variable.attribute("valid_range"); range && range->numbers.size() == 2) {
        narrowRange(*range, range->numbers[0], range->numbers[1]);
    }
    if (const Attribute* least = variable.attribute("valid_min"); least && least->numbers.size() == 1) {
        narrowRange(*least, least->numbers[0], infinity);
    }
    if (const Attribute* most = variable.attribute("valid_max"); most && most->numbers.size() == 1) {
        narrowRange(*most, -infinity, most->numbers[0]);
    }
}

// The signed attributes of an _Unsigned variable wrap round as its samples do.
double Packing::asStored(const Attribute& attribute, double number) const {
    const bool wrapped = number < 0 && std::isfinite(number) && !canStore(type_, -1) &&
                         !isReal(attribute.type) && sampleBytes(attribute.type) == sampleBytes(type_);
    return wrapped ? number + std::exp2(8 * sampleBytes(type_)) : number;
}

void Packing::addMarkers(const Attribute& attribute) {
    for (const double number : attribute.numbers) {
        const double stored = asStored(attribute, number);
        // A real marker on packed integers that fits no sample as it stands was packed with the data.
        const double packed = std::round((number - offset_) / scale_);
        if (canStore(type_, stored)) {
            markers_.push_back(stored);
        } else if (isReal(attribute.type) && (scale_ != 1 || offset_ != 0) && canStore(type_, packed)) {
            markers_.push_back(packed);
        }
    }
}

void Packing::narrowRange(const Attribute& attribute, double least, double most) {
    // CF wants the range in stored units, but a real range on packed integers is in unpacked ones.
    const bool packed = scale_ != 1 || offset_ != 0;
    if (packed && (attribute.overridden || (isReal(attribute.type) && !isReal(type_)))) {
        const double rounding = isReal(type_) ? 0 : 0.5;
        const auto [low, high] = std::minmax({(least - offset_) / scale_, (most - offset_) / scale_});
        least = low - rounding;
        most = high + rounding;
    } else {
        least = asStored(attribute, least);
        most = asStored(attribute, most);
    }
    least_ = std::max(least_, least);
    most_ = std::min(most_, most);
}

template <class Value>
void Packing::unpack(const Dataset& dataset, const Variable& variable, const Slab& slab,
                     std::span<Value> values) const {
    withSampleType(type_, [&](auto zero) {
        using Sample = decltype(zero);
        const auto samples = readSamples<Sample>(dataset, variable, slab, values.size());
        // Markers of real samples are often written in the other precision.
        using Compared = std::conditional_t<std::is_floating_point_v<Sample>, float, double>;
        const std::vector<Compared> markers(markers_.begin(), markers_.end());
        const Compared least = least_;
        const Compared most = most_;
        for (size_t k = 0; k < values.size(); ++k) {
            const auto sample = static_cast<Compared>(samples[k]);
            bool valid = (sample >= least) & (sample <= most);
            for (const Compared marker : markers) valid &= sample != marker;
            const double value = static_cast<double>(samples[k]) * scale_ + offset_;
            values[k] = valid ? value : std::numeric_limits<Value>::quiet_NaN();
        }
    });
}

void Packing::read(const Dataset& dataset, const Variable& variable, const Slab& slab,
                   std::span<float> values) const {
    if (type_ == SampleType::Float32) {
        dataset.read(variable, slab, std::as_writable_bytes(values));
    } else if (sampleBytes(type_) <= 2) {
        withSampleType(type_, [&](auto zero) {
            const auto samples = readSamples<decltype(zero)>(dataset, variable, slab, values.size());
            std::copy_n(samples.get(), values.size(), values.begin());
        });
    } else {
        unpack(dataset, variable, slab, values);
        return;
    }
    // A float holds these types exactly, so they can be masked and unpacked in place, in SIMD.
    maskMissing(values, std::vector<float>(markers_.begin(), markers_.end()), least_, most_);
    if (scale_ == 1 && offset_ == 0) return;
    for (float& value : values) value = value * scale_ + offset_;
}

std::vector<double> Packing::readCoordinate(const Dataset& dataset, const Variable& variable) {
    constexpr double mostValues = 1 << 29;
    Slab whole;
    double count = 1;
    for (const Dimension& dimension : variable.dimensions) {
        whole.start.push_back(0);
        whole.count.push_back(dimension.length);
        count *= dimension.length;
    }
    if (count > mostValues) throw Error(variable.name + " has over " + numberText(mostValues) + " values");
    std::vector<double> values(product(whole.count));
    Packing packing(variable, AsCoordinate{});
    // Packed coordinates span their whole type, and so reach the default fill.
    if (packing.scale_ != 1 && !variable.attribute("_FillValue")) packing.markers_.clear();
    packing.unpack<double>(dataset, variable, whole, values);
    return values;
}

}  // namespace fluxscope
