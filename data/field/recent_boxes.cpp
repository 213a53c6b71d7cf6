#include "data/field/recent_boxes.h"

#include <thread>

namespace fluxscope {

void RecentBoxes::read(size_t field, const Box& box, std::span<float> values) {
    const std::shared_ptr<Values> slot = slotFor(box);
    const std::unique_ptr<float[]>& all = slot->get([&] {
        auto made = std::make_unique_for_overwrite<float[]>(fieldCount_ * values.size());
        compute_(box, {made.get(), fieldCount_ * values.size()});
        return made;
    });
    std::copy_n(&all[field * values.size()], values.size(), values.begin());
}

std::shared_ptr<RecentBoxes::Values> RecentBoxes::slotFor(const Box& box) {
    static const size_t leastEntries = std::thread::hardware_concurrency() + 1;
    constexpr size_t mostEntries = 4096;  // to search through
    const auto bytesOf = [&](const Box& of) { return sizeof(float) * fieldCount_ * of.size(); };
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, box, [](const auto& entry) { return entry.first; });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->second;
    }
    entries_.emplace_front(box, std::make_shared<Values>());
    bytes_ += bytesOf(box);
    while (entries_.size() > (bytes_ > mostBytes_ ? leastEntries : mostEntries)) {
        bytes_ -= bytesOf(entries_.back().first);
        entries_.pop_back();
    }
    return entries_.front().second;
}

FieldPtr byWholeMaps(const FieldPtr& field) {
    const auto recent = std::make_shared<RecentBoxes>(std::bind_front(&Field::read, field), 1, 0);
    return derivedField(field->info(), [field, recent](const Box& box, std::span<float> values) {
        const FieldInfo& info = field->info();
        const size_t perStep = values.size() / box.step.count;
        Box all = mapBox(info, 0);
        all.level = box.level;
        std::vector<float> maps(perStep < all.size() ? all.size() : 0);
        for (int k = 0; k < box.step.count; ++k) {
            all.step.first = box.step.first + k;
            recent->read(0, all, maps.empty() ? values.subspan(k * perStep, perStep) : maps);
            for (size_t row = 0; row * box.i.count < perStep && !maps.empty(); ++row) {
                const size_t wholeRow = row / box.j.count * all.j.count + box.j.first + row % box.j.count;
                std::copy_n(&maps[wholeRow * all.i.count + box.i.first], box.i.count,
                            &values[k * perStep + row * box.i.count]);
            }
        }
    });
}

}  // namespace fluxscope
