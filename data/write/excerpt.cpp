#include "data/write/excerpt.h"

#include <algorithm>
#include <cmath>

namespace fluxscope {
namespace {

FieldInfo excerptInfo(FieldInfo info, StepRange steps, const GridCut* cut) {
    if (info.time) {
        const auto first = info.time->steps.begin() + steps.first;
        info.time->steps = std::vector(first, first + steps.count);
    }
    if (cut) info.grid = cut->grid;
    return info;
}

class Excerpt final : public Field {
public:
    Excerpt(FieldPtr whole, StepRange steps, std::shared_ptr<const GridCut> cut, NativeLevels native)
        : Field(excerptInfo(whole->info(), steps, cut.get())),
          whole_(std::move(whole)),
          firstStep_(steps.first),
          cut_(std::move(cut)),
          native_(std::move(native)) {}

    const NativeLevels* nativeLevels() const override { return native_.values ? &native_ : nullptr; }

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        if (values.empty()) return;
        Box source = box;
        source.step.first += firstStep_;
        if (!cut_) return whole_->read(source, values);

        // Across a seam or on a mesh, the columns around ours are many, so few steps are read at once.
        constexpr size_t mostValues = size_t{1} << 24;
        const auto columns = std::span(cut_->columns).subspan(box.i.first, box.i.count);
        const auto [west, east] = std::ranges::minmax(columns);
        source.j.first += cut_->rows.first;
        source.i = {west, east - west + 1};
        const int batch =
            std::clamp<size_t>(mostValues / (source.size() / box.step.count), 1, box.step.count);
        std::vector<float> wide;
        float* out = values.data();
        for (int done = 0; done < box.step.count; done += batch) {
            source.step = {firstStep_ + box.step.first + done, std::min(batch, box.step.count - done)};
            wide.resize(source.size());
            whole_->read(source, wide);
            for (size_t row = 0; row < wide.size() / source.i.count; ++row) {
                size_t cell = (box.j.first + row % box.j.count) * cut_->columns.size() + box.i.first;
                for (const int i : columns)
                    *out++ = cut_->inside[cell++] ? wide[row * source.i.count + i - west] : NAN;
            }
        }
    }

private:
    FieldPtr whole_;
    int firstStep_;
    std::shared_ptr<const GridCut> cut_;  // null for the whole grid
    NativeLevels native_;
};

}  // namespace

FieldPtr Excerpts::of(const FieldPtr& field, StepRange steps) {
    const FieldInfo& info = field->info();
    if (!info.time) steps = {0, 1};
    if (!region_ && steps.count == info.stepCount()) return field;
    FieldPtr& made = made_[{field, steps.first, steps.count}];
    if (made) return made;
    std::shared_ptr<const GridCut>& cut = cuts_[info.grid];
    if (region_ && !cut) cut = cutGrid(*info.grid, *region_);
    NativeLevels native;
    if (const NativeLevels* levels = field->nativeLevels())
        native = {of(levels->values, steps), of(levels->depthsM, steps), of(levels->edgesM, steps)};
    return made = std::make_shared<Excerpt>(field, steps, cut, native);
}

}  // namespace fluxscope
