#include "data/remote/buckets.h"

#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi_error.h>
#include <cpl_vsi_virtual.h>

#include <format>

#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

std::string prefixOf(const Address& address) { return "/vsi" + address.scheme + "/"; }
std::string gdalNameOf(const Address& address) { return prefixOf(address) + address.host + address.path; }

// GDAL would answer from its memory of sizes, and of what was not there.
struct Bucket {
    explicit Bucket(const Address& address)
        : name(gdalNameOf(address)), system(networkFileSystem(prefixOf(address))) {
        VSIErrorReset();
    }

    // Returns only for "not found".
    void throwUnlessAbsent(const Address& address) const {
        const int code = VSIGetLastErrorNo();
        const std::string_view message = VSIGetLastErrorMsg();
        if (code == VSIE_ObjectNotFound || message.ends_with(" 404")) return;
        if (code == VSIE_BucketNotFound) throwNoBucket(address);
        if (code >= VSIE_AccessDenied || message.ends_with(" 401") || message.ends_with(" 403"))
            throwDenied(address, "");
        throw Setback{"does not answer as it should"};
    }

    GdalScope gdal;
    CPLConfigOptionSetter forgetful{"CPL_VSIL_CURL_NON_CACHED", "/vsis3/:/vsigs/", false};
    CPLConfigOptionSetter impatient{"GDAL_HTTP_LOW_SPEED_TIME",
                                    numberText(std::ceil(patience().silence.count())).c_str(), true};
    std::string name;
    VSIFilesystemHandler& system;
};

std::vector<FolderEntry> listPages(const Bucket& bucket, int pageSize) {
    const CPLConfigOptionSetter s3Pages("AWS_MAX_KEYS", std::to_string(pageSize).c_str(), false);
    const std::array<const char*, 2> options{"CACHE_ENTRIES=NO", nullptr};
    const std::unique_ptr<VSIDIR> folder(bucket.system.OpenDir(bucket.name.c_str(), 0, options.data()));
    std::vector<FolderEntry> entries;
    while (const VSIDIREntry* entry = folder ? folder->NextDirEntry() : nullptr)
        entries.push_back({entry->pszName, VSI_ISDIR(entry->nMode), entry->nSize});
    return entries;
}

}  // namespace

std::optional<std::string> signedUrlOf(const Address& object, const std::string& verb) {
    const Bucket bucket(object);
    const std::string unsignedOption = object.scheme == "s3" ? "AWS_NO_SIGN_REQUEST" : "GS_NO_SIGN_REQUEST";
    const char* name = bucket.name.c_str();
    CPLStringList options;
    options.AddNameValue("VERB", verb.c_str());
    if (CPLTestBool(VSIGetPathSpecificOption(name, unsignedOption.c_str(), "NO"))) {
        std::string url = bucket.system.GetActualURL(name);
        if (isAddress(url)) return url;
    } else if (const std::unique_ptr<char, decltype(&VSIFree)> url(bucket.system.GetSignedURL(name, options),
                                                                   VSIFree);
               url) {
        return url.get();
    } else if (object.scheme == "gs" && isAddress(bucket.system.GetActualURL(name))) {
        return {};
    }
    throw LinkFailure(Error("there are no credentials for " + object.shown(),
                            "set them up as for GDAL, or for a public bucket set " + unsignedOption + "=YES"),
                      Recovery::Reconnect);
}

Fetched fetchThroughGdal(const Address& object, const std::optional<ByteRange>& range) {
    const Bucket bucket(object);
    const auto file = bucket.system.Open(bucket.name.c_str(), "rb", true);
    VSIStatBufL status{};
    if (!file ||
        bucket.system.Stat(bucket.name.c_str(), &status, VSI_STAT_SIZE_FLAG | VSI_STAT_SET_ERROR_FLAG) != 0) {
        bucket.throwUnlessAbsent(object);
        return {.outcome = Fetched::Absent};
    }
    Fetched fetched = {.size = static_cast<uint64_t>(status.st_size)};
    fetched.version = std::format("{} {}", status.st_mtime, fetched.size);
    fetched.mayBeKept = status.st_mtime > 0 && status.st_mtime + 2 < std::time(nullptr);
    const uint64_t offset = range ? std::min(range->offset, fetched.size) : 0;
    fetched.bytes.resize(std::min(range ? range->length : mostWholeBytes, fetched.size - offset));
    if (file->Seek(offset, SEEK_SET) != 0 ||
        file->Read(fetched.bytes.data(), 1, fetched.bytes.size()) != fetched.bytes.size())
        throw Setback{"broke off its reply"};
    return fetched;
}

void putObject(const Address& object, const std::function<std::unique_ptr<std::istream>()>& open) {
    persevere(object.host, [&] {
        const Bucket bucket(object);
        const std::unique_ptr<std::istream> in = open();
        const auto file = bucket.system.Open(bucket.name.c_str(), "wb", true);
        bool isWritten = file && *in;
        for (std::vector<char> block(1 << 20); isWritten && *in;) {
            in->read(block.data(), std::ssize(block));
            isWritten = !in->bad() && file->Write(block.data(), 1, in->gcount()) == in->gcount();
        }
        if (file && !isWritten) file->CancelCreation();
        if (isWritten && file->Close() == 0) return;
        // A failed upload does not say why, but a look does.
        fetch(object, ByteRange{0, 1});
        throw Setback{"does not take " + object.shown() + "; you may have no right to write there"};
    });
}

void removeObject(const Address& object) {
    persevere(object.host, [&] {
        const Bucket bucket(object);
        // GDAL's Unlink() looks for the object among the file systems that are open to any file, as this is
        // not.
        if (const auto url = signedUrlOf(object, "DELETE"))
            CPLHTTPDestroyResult(
                CPLHTTPFetch(url->c_str(), CPLStringList().AddString("CUSTOMREQUEST=DELETE")));
        else
            CPLFree(bucket.system.UnlinkBatch(CPLStringList().AddString(bucket.name.c_str())));
        if (fetch(object, ByteRange{0, 1}).outcome == Fetched::Found)
            throw Setback{"does not remove " + object.shown()};
    });
}

void learnRegionOf(const Address& object) {
    const Bucket bucket(object);
    VSIStatBufL status{};
    bucket.system.Stat(bucket.name.c_str(), &status, VSI_STAT_EXISTS_FLAG);
}

// GDAL ends a listing in silence when a page fails. Two listings with pages of different lengths cannot both
// be cut at the same place, and an empty one is checked by asking for an object.
std::vector<FolderEntry> listBucket(const Address& folder) {
    constexpr int pageSize = 1000;
    std::vector<FolderEntry> entries = listPages(Bucket(folder), pageSize);
    if (entries.empty()) {
        fetchThroughGdal(folder / "zarr.json", ByteRange{0, 1});
        return listPages(Bucket(folder), pageSize);
    }
    if (entries.size() + 2 >= pageSize && entries.size() != listPages(Bucket(folder), 617).size())
        throw Setback{"broke off a listing"};
    return entries;
}

}  // namespace fluxscope
