#include "app/window/widgets/layouts.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace fluxscope {
namespace {

QWidget* inLine(QBoxLayout::Direction direction, int spacing, std::initializer_list<QWidget*> widgets) {
    auto* holder = new QWidget;
    auto* layout = new QBoxLayout(direction, holder);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    for (QWidget* widget : widgets) widget ? layout->addWidget(widget) : layout->addStretch();
    return holder;
}

}  // namespace

QWidget* sideBySide(std::initializer_list<QWidget*> widgets) {
    return inLine(QBoxLayout::LeftToRight, 6, widgets);
}
QWidget* stacked(std::initializer_list<QWidget*> widgets) {
    return inLine(QBoxLayout::TopToBottom, 0, widgets);
}

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* mutedLabel() {
    QLabel* label = plainLabel();
    label->setWordWrap(true);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* headingLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setWeight(QFont::Medium);
    label->setFont(font);
    label->setContentsMargins(0, 6, 0, 2);
    return label;
}

QPushButton* button(const QString& text, const QObject* owner, const std::function<void()>& action) {
    auto* made = new QPushButton(text);
    made->setObjectName(text);
    made->setAutoDefault(false);
    QObject::connect(made, &QPushButton::clicked, owner, action);
    return made;
}

QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

QString plainTip(const QString& text) { return "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>"; }

}  // namespace fluxscope
