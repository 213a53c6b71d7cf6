// Small pieces that panels are put together from.
#pragma once

#include <QString>
#include <QWidget>
#include <functional>
#include <initializer_list>

class QLabel;
class QPushButton;
class QScrollArea;

namespace fluxscope {

// A null entry is a stretch.
QWidget* sideBySide(std::initializer_list<QWidget*> widgets);
QWidget* stacked(std::initializer_list<QWidget*> widgets);

// Labels show text from files, so none of them takes markup.
QLabel* plainLabel(const QString& text = {});
QLabel* mutedLabel();  // wraps
QLabel* headingLabel(const QString& text);

// Its object name is its text. The action lasts as long as `owner`.
QPushButton* button(const QString& text, const QObject* owner, const std::function<void()>& action);

QScrollArea* scrolling(QWidget* content);

// A tool tip that shows the text as it is.
QString plainTip(const QString& text);

}  // namespace fluxscope
