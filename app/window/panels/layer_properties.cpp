#include <QBoxLayout>
#include <QLabel>

#include "app/window/model/edits.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/form.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/transfer_editor.h"
#include "data/core/text.h"
#include "render/scene/colour_map.h"
#include "render/scene/defaults.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

template <class T, class Member>
Binding<T> ofLayer(int index, Member Layer::* member) {
    return bound<T>([=](auto& workspace) -> auto& { return workspace.scene.layers[index].*member; });
}

void addVariable(Form& form, const Studio& studio, int index) {
    const Layer& layer = studio.scene().layers[index];
    const SourcePtr source = studio.pool.source(layer.source);
    Binding<std::string> variable = ofLayer<std::string>(index, &Layer::variable);
    // Another variable needs its own colours and range.
    variable.set = [=](Workspace& workspace, const std::string& name) {
        Layer& changed = workspace.scene.layers[index];
        const Layer fitting = defaultLayer(changed.kind, *source, changed.source, name);
        std::tie(changed.variable, changed.colourMap, changed.range, changed.centredOnZero, changed.opacity,
                 changed.isoValue) = std::tie(name, fitting.colourMap, fitting.range, fitting.centredOnZero,
                                              fitting.opacity, fitting.isoValue);
    };
    const bool isTracers = layer.kind == Layer::Kind::Tracers;
    form.word(isTracers ? "Colour by" : "Variable", variableNames(studio, layer.source),
              isTracers ? "nothing" : QString(), variable);
}

void addColours(Form& form, Studio& studio, int index) {
    const auto range = [&studio, index] {
        return studio.statusOf(index) ? studio.statusOf(index)->range : std::nullopt;
    };
    form.word("Colours", colourMapNames(), {}, ofLayer<std::string>(index, &Layer::colourMap));
    form.range("Range", ofLayer<std::optional<Range>>(index, &Layer::range), range);
    auto* editor = new TransferEditor;
    form.row("", editor);
    form.onRefresh([=, &studio](const Workspace& workspace) {
        const LayerStatus* status = studio.statusOf(index);
        editor->display(workspace.scene.layers[index], status ? status->histogram : std::vector<float>(),
                        range());
    });
    QObject::connect(
        editor, &TransferEditor::curveEdited, editor, [=, &studio](const std::vector<OpacityPoint>& curve) {
            studio.document.edit([&](Workspace& workspace) { workspace.scene.layers[index].opacity = curve; },
                                 editor);
        });
}

void addIsoValue(Form& form, int index) {
    form.text("Value", "the middle of the range",
              {[=](const Workspace& workspace) {
                   const std::optional<double>& value = workspace.scene.layers[index].isoValue;
                   return value ? numberText(*value) : "";
               },
               [=](Workspace& workspace, const std::string& text) {
                   const std::optional<double> value = parseNumber(text);
                   workspace.scene.layers[index].isoValue =
                       value && std::isfinite(*value) ? value : std::nullopt;
               }});
}

void addRelease(Form& form, int index) {
    form.text("Release in", "all the sea, or W,S,E,N",
              {[=](const Workspace& workspace) {
                   const std::optional<GeoBox>& box = workspace.scene.layers[index].release;
                   return box ? regionText(*box) : "";
               },
               [=](Workspace& workspace, const std::string& text) {
                   const std::vector<double> sides = parseNumbers(text);
                   workspace.scene.layers[index].release =
                       sides.size() == 4 ? std::optional(GeoBox{sides[0], sides[1], sides[2], sides[3]})
                                         : std::nullopt;
               }});
}

// Null if the layer's source is not open or lacks it.
FieldPtr fieldOf(const Studio& studio, const Layer& layer) try {
    return baseField(layer, studio.pool.sources());
} catch (const Error&) {
    return nullptr;
}

Form* formFor(Studio& studio, int index) {
    const Layer& layer = studio.scene().layers[index];
    const FieldPtr field = fieldOf(studio, layer);
    const bool isTracers = layer.kind == Layer::Kind::Tracers;
    auto* form = new Form(studio.document);
    form->heading(kindName(layer.kind));
    if (layer.kind != Layer::Kind::Platforms) addVariable(*form, studio, index);
    if (layer.kind == Layer::Kind::Platforms)
        form->number("Size", {0.5, 8, Scale::Even, 1, " px"}, ofLayer<double>(index, &Layer::sizePx));
    if (layer.hasColours()) addColours(*form, studio, index);
    if (layer.kind == Layer::Kind::Volume)
        form->number("Density", {0.1, 10, Scale::Logarithmic, 2}, ofLayer<double>(index, &Layer::density));
    if (field && field->info().levelCount() > 1 && (isTracers || layer.kind == Layer::Kind::Slice)) {
        form->number(isTracers ? "Down to" : "Depth",
                     {std::min(field->info().depth->depthsM.front(), 0.0),
                      field->info().depth->depthsM.back(), Scale::Squared, 0, " m"},
                     ofLayer<double>(index, &Layer::depthM));
    }
    if (layer.kind == Layer::Kind::Isosurface) addIsoValue(*form, index);
    if (isTracers) addRelease(*form, index);
    if (isTracers || layer.kind == Layer::Kind::FluxParticles) {
        form->number("Count", {100, 200'000, Scale::Logarithmic}, ofLayer<double>(index, &Layer::count));
        form->number("Size", {0.5, 8, Scale::Even, 1, " px"}, ofLayer<double>(index, &Layer::sizePx));
    }
    QLabel* note = mutedLabel();
    note->setObjectName("layer note");
    form->row("", note);
    form->onRefresh([=, &studio](const Workspace&) {
        std::vector<std::string> lines = field ? remarksOn(field->info()) : std::vector<std::string>();
        if (const LayerStatus* status = studio.statusOf(index); status && !status->note.empty())
            lines.insert(lines.begin(), status->note);
        note->setText(QString::fromStdString("• " + join(lines, "\n• ")));
        note->setVisible(!lines.empty());
        note->setMinimumHeight(
            note->heightForWidth(note->width()));  // a scroll area does not ask again by itself
    });
    return form;
}

class LayerProperties : public QWidget {
public:
    explicit LayerProperties(Studio& studio) : studio_(studio) {
        (new QVBoxLayout(this))->setContentsMargins(0, 0, 0, 0);
        connect(&studio, &Studio::changed, this, &LayerProperties::follow);
        connect(&studio, &Studio::frameArrived, this, &LayerProperties::follow);
    }

private:
    // What decides which rows the form has.
    using Shape = std::tuple<int, Layer::Kind, std::string, SourcePtr>;

    void follow() {
        const int index = studio_.selectedLayer();
        std::optional<Shape> shape;
        if (index >= 0) {
            const Layer& layer = studio_.scene().layers[index];
            shape = {index, layer.kind, layer.variable, studio_.pool.source(layer.source)};
        }
        if (shape != std::exchange(shape_, shape)) {
            if (form_) form_->retire();
            form_ = shape ? formFor(studio_, index) : nullptr;
            if (form_) layout()->addWidget(form_);
        }
        if (form_) form_->refresh();
    }

    Studio& studio_;
    std::optional<Shape> shape_;
    Form* form_ = nullptr;
};

}  // namespace

QWidget* makeLayerProperties(Studio& studio) { return new LayerProperties(studio); }

}  // namespace fluxscope
