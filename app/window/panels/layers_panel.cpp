#include <QLabel>
#include <QListWidget>
#include <QToolButton>

#include "app/window/panels/panels.h"
#include "app/window/widgets/layouts.h"

namespace fluxscope {
namespace {

void showLayers(QListWidget& list, const Studio& studio) {
    const QSignalBlocker blocker(list);
    const std::vector<Layer>& layers = studio.scene().layers;
    while (list.count() > std::ssize(layers)) delete list.takeItem(list.count() - 1);
    while (list.count() < std::ssize(layers)) list.addItem("");
    for (int row = 0; const Layer& layer : layers) {
        QListWidgetItem& item = *list.item(row++);
        item.setText(kindName(layer.kind) + (layer.variable.empty() || layer.kind == Layer::Kind::Platforms
                                                 ? ""
                                                 : ": " + QString::fromStdString(layer.variable)));
        item.setCheckState(layer.visible ? Qt::Checked : Qt::Unchecked);
    }
    list.setCurrentRow(studio.selectedLayer());
}

}  // namespace

QString kindName(Layer::Kind kind) {
    return QStringList{
        "Volume", "Slice", "Tracers", "Flux particles", "Isosurface", "Stations and tracks"}[static_cast<int>(
        kind)];
}

QWidget* makeLayersPanel(Studio& studio, QMenu* addMenu, QAction* remove) {
    auto* list = new QListWidget;
    list->setObjectName("layers");
    list->setFrameShape(QFrame::NoFrame);
    list->setSpacing(1);
    QObject::connect(&studio, &Studio::changed, list, [list, &studio] { showLayers(*list, studio); });
    QObject::connect(list, &QListWidget::currentRowChanged, &studio, &Studio::selectLayer);
    QObject::connect(list, &QListWidget::itemChanged, list, [list, &studio](QListWidgetItem* item) {
        studio.document.edit([&](Workspace& workspace) {
            workspace.scene.layers.at(list->row(item)).visible = item->checkState() == Qt::Checked;
        });
    });

    auto* add = new QToolButton;
    add->setText("Add  ");
    add->setMenu(addMenu);
    add->setPopupMode(QToolButton::InstantPopup);
    auto* drop = new QToolButton;
    drop->setDefaultAction(remove);
    for (QToolButton* button : {add, drop}) button->setAutoRaise(true);
    QWidget* bar = sideBySide({headingLabel("Layers"), nullptr, add, drop});
    bar->setContentsMargins(8, 0, 4, 2);
    return stacked({bar, list});
}

}  // namespace fluxscope
