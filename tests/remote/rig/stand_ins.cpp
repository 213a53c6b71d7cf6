#include "tests/remote/rig/stand_ins.h"

#include <sys/stat.h>

#include <filesystem>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "data/core/text.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/remote/address.h"

namespace fluxscope::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

struct Reply {
    int status = 200;
    std::string body;
    std::string headers;
};

Listener httpServer(const std::function<Reply(const std::string& path, const std::string& query)>& answer) {
    return Listener([answer](int client) {
        for (std::string request, more; !(more = receiveSome(client)).empty();) {
            request += more;
            if (!request.ends_with("\r\n\r\n")) continue;
            const std::vector<std::string> words = split(std::exchange(request, {}));
            const Address address("http://host" + words.at(1));
            const Reply reply = answer(percentDecoded(address.path), percentDecoded(address.query));
            sendAll(client, std::format("HTTP/1.1 {} Reply\r\nContent-Length: {}\r\n{}\r\n", reply.status,
                                        reply.body.size(), reply.headers) +
                                (words[0] == "HEAD" ? "" : reply.body));
        }
    });
}

json statusOf(const fs::path& file, const std::string& suffix) {
    struct stat status{};
    stat(file.c_str(), &status);
    return {{"pathSuffix", suffix},
            {"type", is_directory(file) ? "DIRECTORY" : "FILE"},
            {"length", is_directory(file) ? 0 : status.st_size},
            {"modificationTime", status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000}};
}

Reply remoteException(int status, const char* name) {
    return {status, json{{"RemoteException", {{"exception", name}}}}.dump()};
}

Reply answerWebHdfs(const std::string& root, const std::string& path, const std::string& query) {
    std::map<std::string, std::string> given;
    for (const std::string& item : split(query, "&"))
        given[item.substr(0, item.find('='))] = item.substr(item.find('=') + 1);
    if (given["user.name"] != "ada") return remoteException(401, "SecurityException");
    const fs::path file = root + path.substr(std::string_view("/webhdfs/v1").size());
    if (!exists(file) || (given["op"] == "OPEN" && is_directory(file)))
        return remoteException(404, "FileNotFoundException");
    if (given["op"] == "GETFILESTATUS") return {200, json{{"FileStatus", statusOf(file, "")}}.dump()};
    if (given["op"] == "LISTSTATUS") {
        json all = is_directory(file) ? json::array() : json::array({statusOf(file, "")});
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(file, error))
            all.push_back(statusOf(entry, entry.path().filename()));
        return {200, json{{"FileStatuses", {{"FileStatus", all}}}}.dump()};
    }
    if (!given.contains("namenoderpcaddress"))
        return {307, "", "Location: " + percentEncoded(path) + "?" + query + "&namenoderpcaddress=here\r\n"};
    std::string bytes(parseNumber(given["length"]).value_or(file_size(file)), 0);
    std::ifstream in(file, std::ios::binary);
    bytes.resize(
        in.seekg(parseNumber(given["offset"]).value_or(0)).read(bytes.data(), bytes.size()).gcount());
    return {200, bytes};
}

const char* dapTypeOf(SampleType type) { return type == SampleType::Float32 ? "Float32" : "Float64"; }

std::string dasOf(const Header& header) {
    const auto table = [](const std::string& name, const Attributes& attributes) {
        std::string text = name + " {\n";
        for (const auto& [key, attribute] : attributes) {
            text += attribute.type == SampleType::Other
                        ? std::format("String {} \"{}\";\n", key, attribute.text)
                        : std::format("{} {} {};\n", dapTypeOf(attribute.type), key, attribute.text);
        }
        return text + "}\n";
    };
    std::string text = "Attributes {\n" + table("NC_GLOBAL", header.attributes);
    for (const Variable& variable : header.variables) text += table(variable.name, variable.attributes);
    return text + "}\n";
}

// NAME[FIRST:LAST]..., with commas between; no stride but 1. Nothing if it is not asked for.
std::optional<Slab> projectionOf(const Variable& variable, const std::string& constraint) {
    Slab slab = {std::vector<size_t>(variable.dimensions.size())};
    for (const Dimension& dimension : variable.dimensions) slab.count.push_back(dimension.length);
    for (const std::string& item : split(constraint, ",")) {
        const std::vector<std::string> parts = split(item, "[]");
        if (parts[0] != variable.name) continue;
        for (size_t d = 0; d + 1 < parts.size(); ++d) {
            const std::vector<double> ends = parseNumbers(parts[d + 1], ':');
            slab.start[d] = ends.front();
            slab.count[d] = ends.back() - ends.front() + 1;
        }
        return slab;
    }
    return constraint.empty() ? std::optional(slab) : std::nullopt;
}

// XDR: the length twice, then the values, all big-endian.
std::string xdrOf(const Dataset& dataset, const Variable& variable, const Slab& slab) {
    const size_t width = sampleBytes(variable.type);
    const uint32_t count = __builtin_bswap32(product(slab.count));
    std::string values(product(slab.count) * width, 0);
    dataset.read(variable, slab, std::as_writable_bytes(std::span(values)));
    for (size_t at = 0; at < values.size(); at += width) std::reverse(&values[at], &values[at + width]);
    const std::string length(reinterpret_cast<const char*>(&count), sizeof count);
    return length + length + values;
}

Reply answerOpendap(const fs::path& root, const fs::path& path, const std::string& constraint) {
    const auto dataset =
        is_regular_file(root / path.stem()) ? openNetcdf((root / path.stem()).string()) : nullptr;
    const std::string kind = path.extension();
    if (!dataset || !isOneOf(kind, {".dds", ".das", ".dods"}))
        return {400, "Error {\ncode = 400;\nmessage = \"Unrecognized request\";\n};\n"};
    if (kind == ".das") return {200, dasOf(dataset->header()), "XDODS-Server: opendap/3.7\r\n"};
    std::string structure = "Dataset {\n";
    std::string data = "Data:\n";
    for (const Variable& variable : dataset->header().variables) {
        const std::optional<Slab> slab = projectionOf(variable, constraint);
        if (!slab) continue;
        structure += std::format("    {} {}", dapTypeOf(variable.type), variable.name);
        for (size_t d = 0; d < slab->count.size(); ++d)
            structure += std::format("[{} = {}]", variable.dimensions[d].name, slab->count[d]);
        structure += ";\n";
        if (kind == ".dods") data += xdrOf(*dataset, variable, *slab);
    }
    return {200, structure + "} data;\n" + (kind == ".dods" ? data : ""), "XDODS-Server: opendap/3.7\r\n"};
}

}  // namespace

Listener webHdfsServer(const std::string& root) { return httpServer(std::bind_front(answerWebHdfs, root)); }

Listener opendapServer(const std::string& root) { return httpServer(std::bind_front(answerOpendap, root)); }

}  // namespace fluxscope::test
