#include "data/netcdf/opendap.h"

#include <netcdf.h>

#include <cstdlib>
#include <filesystem>
#include <format>

#include "data/core/at_exit.h"
#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/netcdf/netcdf_header.h"
#include "data/remote/fetch.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

std::string_view textOf(const Bytes& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Bytes ask(Address address, const std::string& suffix, const std::string& constraint = {}) {
    address.path += suffix;
    address.query = constraint + (constraint.empty() || address.query.empty() ? "" : "&") + address.query;
    return fetch(address, {}).bytes;
}

Header headerFrom(std::string_view structure, std::string_view attributes, const std::string& name) {
    const auto lacking = [&] {
        return Error(name + " comes without attributes, or with damaged ones", "try again later");
    };
    if (!trimmed(attributes).starts_with("Attributes")) throw lacking();
    std::string folder = fs::temp_directory_path() / "fluxscope-XXXXXX";
    if (!mkdtemp(folder.data())) throw Error(folder + " cannot be made", "check TMPDIR and the free space");
    const auto lock = lockNetcdf();
    int id = -1;
    const AtExit tidying([&] {
        std::error_code ignored;
        nc_close(id);
        fs::remove_all(folder, ignored);
    });
    writeTextAtomically(folder + "/copy.dds", std::string(structure));
    writeTextAtomically(folder + "/copy.das", std::string(attributes));
    checkNetcdf(
        nc_open(("file://" + percentEncoded(folder) + "/copy#mode=dap2&noprefetch&fillmismatch").c_str(),
                NC_NOWRITE, &id),
        name);
    Header header = readNetcdfHeader(id, name);
    if (std::ranges::all_of(header.variables, &Attributes::empty, &Variable::attributes)) throw lacking();
    return header;
}

class OpendapDataset final : public Dataset {
public:
    OpendapDataset(const Address& address, std::string_view structure)
        : address_(address),
          name_(address.shown()),
          header_(headerFrom(structure, textOf(ask(address, ".das")), name_)) {}

    const std::string& path() const override { return name_; }
    const Header& header() const override { return header_; }
    bool isRemote() const override { return true; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        if (samples.empty()) return;
        std::string constraint = variable.name;
        for (size_t d = 0; d < slab.count.size(); ++d)
            constraint += std::format("[{}:{}]", slab.start[d], slab.start[d] + slab.count[d] - 1);
        decode(textOf(ask(address_, ".dods", percentEncoded(constraint, ":"))), variable, samples);
    }

private:
    // XDR, big-endian. An array has its length twice before it, and all but its bytes take four at least. Of
    // a grid, the array comes first.
    void decode(std::string_view reply, const Variable& variable, std::span<std::byte> samples) const {
        constexpr std::string_view separator = "\nData:\n";
        const bool isArray = !variable.dimensions.empty();
        const size_t width = sampleBytes(variable.type);
        const size_t stored = isArray && width == 1 ? 1 : std::max<size_t>(width, 4);
        const size_t count = samples.size() / width;
        const uint32_t length = __builtin_bswap32(count);
        const std::string once(reinterpret_cast<const char*>(&length), isArray ? sizeof length : 0);
        const std::string opening = std::string(separator) + once + once;
        reply.remove_prefix(std::min(reply.find(separator), reply.size()));
        if (!reply.starts_with(opening) || reply.size() < opening.size() + count * stored)
            throw LinkFailure(Error(address_.host + " failed to serve " + variable.name + " of " + name_,
                                    "try later, or ask for less"),
                              Recovery::Retry);
        const char* last = reply.data() + opening.size() + stored - 1;
        for (size_t n = 0; n < count; ++n, last += stored) {
            for (size_t byte = 0; byte < width; ++byte) samples[n * width + byte] = std::byte(*(last - byte));
        }
    }

    Address address_;
    std::string name_;
    Header header_;
};

}  // namespace

std::shared_ptr<const Dataset> openOpendap(const Address& address) {
    if (!isOneOf(address.scheme, {"http", "https"})) return nullptr;
    Bytes structure;
    try {
        structure = ask(address, ".dds");
    } catch (const LinkFailure& failure) {
        if (failure.error.recovery == Recovery::Retry) throw;
    }
    if (!trimmed(textOf(structure)).starts_with("Dataset")) return nullptr;
    if (!std::ranges::all_of(split(address.query, "&"), [](const std::string& item) {
            return contains(item, "=") && item.find_first_of("<>[") == std::string::npos;
        }))
        throw LinkFailure(Error(address.shown() + " has a constraint",
                                "leave it out, and choose with --var, --time and --region"),
                          Recovery::None);
    return std::make_shared<OpendapDataset>(address, textOf(structure));
}

}  // namespace fluxscope
