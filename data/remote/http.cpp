#include "data/remote/http.h"

#include <cpl_http.h>
#include <curl/curl.h>

#include <atomic>
#include <future>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/gdal/gdal_setup.h"
#include "data/remote/address.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

using Clock = std::chrono::steady_clock;

struct Transfer {
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
    uint64_t mostBytes = 0;
    HttpReply reply;
    std::atomic<Clock::time_point> lastHeard = Clock::time_point::max();  // not before it has started
    std::atomic<bool> abandoned = false;
    std::promise<CURLcode> outcome;
    bool isUnattended = false;  // the pump owns it
};

size_t takeBody(char* data, size_t /*one*/, size_t size, void* into) noexcept try {
    Transfer& transfer = *static_cast<Transfer*>(into);
    transfer.lastHeard = Clock::now();
    Bytes& body = transfer.reply.body;
    curl_off_t announced = 0;
    if (body.empty()) curl_easy_getinfo(transfer.easy.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    const uint64_t needed = std::max<int64_t>(announced, body.size() + size);
    transfer.reply.isTooLong = needed > transfer.mostBytes;
    if (transfer.reply.isTooLong) return CURL_WRITEFUNC_ERROR;
    if (body.empty()) body.reserve(needed);
    body.insert(body.end(), reinterpret_cast<std::byte*>(data), reinterpret_cast<std::byte*>(data) + size);
    return size;
} catch (const std::bad_alloc&) {
    return CURL_WRITEFUNC_ERROR;
}

// The thread that runs all transfers. It sleeps while there are none.
class Pump {
public:
    Pump() {
        curl_share_setopt(cookies_, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
        curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, long{2 * mostRequestsInFlight});
        std::thread([this] {
            while (true) turn();
        }).detach();
    }

    void add(Transfer& transfer) {
        const std::scoped_lock lock(mutex_);
        waiting_.push_back(&transfer);
        wake();
    }
    void wake() const { curl_multi_wakeup(multi_); }

private:
    void turn() {
        admit();
        int count = 0;
        curl_multi_perform(multi_, &count);
        bool hasRoom = false;
        while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
            finish(*running_.at(message->easy_handle), message->data.result);
            hasRoom = true;
        }
        if (!hasRoom) curl_multi_poll(multi_, nullptr, 0, running_.empty() ? 3'600'000 : 1000, nullptr);
    }

    void admit() {
        for (auto next = running_.begin(); next != running_.end();) {
            if (Transfer* transfer = next++->second; transfer->abandoned)
                finish(*transfer, CURLE_ABORTED_BY_CALLBACK);
        }
        const std::scoped_lock lock(mutex_);
        waiting_.remove_if([this](Transfer* transfer) {
            if (transfer->abandoned) {
                settle(*transfer, CURLE_ABORTED_BY_CALLBACK);
                return true;
            }
            if (running_.size() == mostRequestsInFlight) return false;
            transfer->lastHeard = Clock::now();
            curl_easy_setopt(transfer->easy.get(), CURLOPT_SHARE, cookies_);
            curl_multi_add_handle(multi_, transfer->easy.get());
            running_[transfer->easy.get()] = transfer;
            return true;
        });
    }

    void finish(Transfer& transfer, CURLcode code) {
        running_.erase(transfer.easy.get());
        curl_multi_remove_handle(multi_, transfer.easy.get());
        curl_easy_setopt(transfer.easy.get(), CURLOPT_SHARE, nullptr);
        settle(transfer, code);
    }

    // Its owner may destroy the transfer as soon as it hears.
    static void settle(Transfer& transfer, CURLcode code) {
        if (transfer.isUnattended) return delete &transfer;
        std::promise(std::move(transfer.outcome)).set_value(code);
    }

    CURLM* multi_ = (curl_global_init(CURL_GLOBAL_DEFAULT), curl_multi_init());
    CURLSH* cookies_ = curl_share_init();  // so that a login by redirect, as at Earthdata, happens once
    std::mutex mutex_;
    std::list<Transfer*> waiting_;
    std::map<CURL*, Transfer*> running_;
};

Pump& thePump() {
    static auto* const pump = new Pump;  // never destroyed, as its thread runs on
    return *pump;
}

void prepare(Transfer& transfer, const HttpRequest& request) {
    CURL* easy = transfer.easy.get();
    const GdalScope gdal;
    auto* headers = static_cast<curl_slist*>(CPLHTTPSetOptions(easy, request.url.c_str(), nullptr));
    for (const std::string& header : request.headers) headers = curl_slist_append(headers, header.c_str());
    transfer.headers.reset(headers);
    transfer.mostBytes = request.mostBytes;
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_UNRESTRICTED_AUTH, 0L);  // a redirect does not take a password elsewhere
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, takeBody);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 256L << 10);
}

// Returns false if it stalled.
bool await(Pump& pump, Transfer& transfer, const std::future<CURLcode>& outcome, const std::string& host) {
    const auto abandon = [&] {
        transfer.abandoned = true;
        pump.wake();
    };
    const std::stop_callback onStop(currentErrand.stop, abandon);
    const Seconds longest = patience().silence;
    while (outcome.wait_for(longest / 10) != std::future_status::ready) {
        const Clock::time_point now = Clock::now();
        const Seconds silence = now - std::min(transfer.lastHeard.load(), now);
        if (silence > longest / 3) postLinkNotice(host, "Waiting for " + host + ", which does not answer.");
        if (silence < longest) continue;
        abandon();
        outcome.wait();
        return false;
    }
    return true;
}

}  // namespace

std::string HttpReply::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

void connectAhead(const std::string& url) {
    constexpr int count = 7;
    static std::mutex mutex;
    static std::set<std::string> servers;
    const Address address(url);
    const std::string root = address.scheme + "://" + address.host + "/";
    if (const std::scoped_lock lock(mutex); !servers.insert(root).second) return;
    Pump& pump = thePump();
    for (int k = 0; k < count; ++k) {
        auto* transfer = new Transfer{.isUnattended = true};
        prepare(*transfer, {.url = root});
        CURL* easy = transfer->easy.get();
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
        curl_easy_setopt(easy, CURLOPT_TIMEOUT, 5L);
        for (const CURLoption option : {CURLOPT_FOLLOWLOCATION, CURLOPT_NETRC})
            curl_easy_setopt(easy, option, 0L);
        for (const CURLoption option : {CURLOPT_USERPWD, CURLOPT_XOAUTH2_BEARER, CURLOPT_HTTPHEADER})
            curl_easy_setopt(easy, option, nullptr);
        pump.add(*transfer);
    }
}

HttpReply httpGet(const HttpRequest& request) {
    Pump& pump = thePump();
    Transfer transfer;
    prepare(transfer, request);
    std::future<CURLcode> outcome = transfer.outcome.get_future();
    pump.add(transfer);
    const bool stalled = !await(pump, transfer, outcome, request.host);
    if (currentErrand.stop.stop_requested()) throw Cancelled();
    if (stalled) throw Setback{"has stalled"};

    // libcurl's detailed message may quote the address, and so its credentials.
    const CURLcode code = outcome.get();
    const std::string reason = " (" + std::string(curl_easy_strerror(code)) + ")";
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
        throw LinkFailure(Error(request.host + " has a certificate that is not trusted" + reason,
                                "if your site has its own authority, name its file in CURL_CA_BUNDLE"),
                          Recovery::None);
    }
    if (code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_TOO_MANY_REDIRECTS)
        throw LinkFailure(Error(request.host + " cannot be asked" + reason, "check the address"),
                          Recovery::None);
    if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT)
        throw Setback{.cause = "cannot be reached" + reason, .wasUnreached = true};
    if (code != CURLE_OK && !transfer.reply.isTooLong) throw Setback{"broke off its reply" + reason};

    HttpReply& reply = transfer.reply;
    CURL* easy = transfer.easy.get();
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply.status);
    const char* finalUrl = "";
    curl_easy_getinfo(easy, CURLINFO_EFFECTIVE_URL, &finalUrl);
    reply.finalUrl = finalUrl;
    for (curl_header* at = nullptr; (at = curl_easy_nextheader(easy, CURLH_HEADER, -1, at));)
        reply.headers[lowerCase(at->name)] = at->value;
    return std::move(reply);
}

}  // namespace fluxscope
