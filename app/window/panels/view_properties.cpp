#include "app/window/panels/panels.h"
#include "app/window/widgets/form.h"

namespace fluxscope {
namespace {

Binding<double> ofLight(double Light::* member) {
    return bound<double>([=](auto& workspace) -> auto& { return workspace.scene.light.*member; });
}

Binding<Range> ofClip(Range Clip::* member) {
    return bound<Range>([=](auto& workspace) -> auto& { return workspace.scene.clip.*member; });
}

}  // namespace

QWidget* makeViewProperties(Studio& studio) {
    auto* form = new Form(studio.document);
    form->heading("Light");
    form->number("From", {0, 360, Scale::Even, 0, "°"}, ofLight(&Light::azimuth));
    form->number("Height", {5, 90, Scale::Even, 0, "°"}, ofLight(&Light::elevation));
    form->number("Shadow", {0, 1, Scale::Even, 2}, ofLight(&Light::shadow));
    form->heading("Depth");
    form->number("Exaggeration", {1, 3000, Scale::Logarithmic, 0, " ×"},
                 {[&studio](const Workspace& workspace) {
                      return workspace.scene.exaggeration.value_or(studio.frame().exaggeration.value_or(1));
                  },
                  [](Workspace& workspace, double factor) { workspace.scene.exaggeration = factor; }});
    form->choice("Scale", {"Linear", "Square root"},
                 bound<int>([](auto& workspace) -> auto& { return workspace.scene.depthScale; }));
    form->heading("Clip");
    form->shares("West–east", ofClip(&Clip::x));
    form->shares("South–north", ofClip(&Clip::y));
    form->shares("Top–bottom", ofClip(&Clip::z));
    form->onRefresh([form, &studio](const Workspace& workspace) {
        form->setEnabled(workspace.scene.view != ViewKind::Map);
        form->findChild<QWidget*>("Exaggeration")
            ->parentWidget()
            ->setEnabled(studio.frame().exaggeration.has_value());
        form->findChild<QWidget*>("Scale")->setEnabled(studio.frame().exaggeration.has_value());
    });
    QObject::connect(&studio, &Studio::changed, form, &Form::refresh);
    QObject::connect(&studio, &Studio::frameArrived, form, &Form::refresh);
    form->refresh();
    return form;
}

}  // namespace fluxscope
