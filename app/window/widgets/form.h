// Rows of controls, each bound to a part of the workspace, so that a panel is declared in a few lines.
#pragma once

#include <QStringList>
#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "app/window/model/document.h"

class QComboBox;
class QFormLayout;

namespace fluxscope {

template <class T>
struct Binding {
    std::function<T(const Workspace&)> get;
    std::function<void(Workspace&, const T&)> set;
};

// Binds what `part(workspace)` refers to, seen as a T.
template <class T, class Part>
Binding<T> bound(Part part) {
    return {[part](const Workspace& workspace) { return static_cast<T>(part(workspace)); },
            [part](Workspace& workspace, const T& value) {
                part(workspace) = static_cast<std::remove_reference_t<decltype(part(workspace))>>(value);
            }};
}

struct Scale {
    enum Spacing { Even, Logarithmic, Squared };
    double least = 0;
    double most = 1;
    Spacing spacing = Even;
    int decimals = 0;
    QString unit;
};

// A control's object name is its label.
class Form : public QWidget {
public:
    explicit Form(Document& document);

    // Shows the document's values. The owner calls it, since only it knows when a binding is still valid.
    void refresh();

    // Takes the form away for good. It may be called from one of its own controls.
    void retire();

    void heading(const QString& text);
    void number(const QString& label, const Scale& scale, const Binding<double>& binding);
    void choice(const QString& label, const QStringList& names, const Binding<int>& binding);
    // An empty value shows as `blank`, which is offered unless it is null.
    void word(const QString& label, const std::vector<std::string>& words, const QString& blank,
              const Binding<std::string>& binding);
    void text(const QString& label, const QString& placeholder, const Binding<std::string>& binding);
    // Several lines, which count when a button or Ctrl+Return says so.
    void paragraph(const QString& label, const Binding<std::string>& binding);
    // Text, with a list of suggestions. Returns the control, so that more can be added.
    QComboBox* suggested(const QString& label, const QString& placeholder,
                         const Binding<std::string>& binding, QWidget* beside = nullptr);
    void flag(const QString& label, const Binding<bool>& binding);
    void shares(const QString& label, const Binding<Range>& binding);
    // While the range is automatic, it shows what `automatic` gives.
    void range(const QString& label, const Binding<std::optional<Range>>& binding,
               const std::function<std::optional<Range>()>& automatic);
    void row(const QString& label, QWidget* widget);
    void onRefresh(std::function<void(const Workspace&)> refresher) {
        refreshers_.push_back(std::move(refresher));
    }

private:
    template <class T>
    void set(const Binding<T>& binding, const T& value, const void* gesture = nullptr) {
        if (!isDeaf_) document_.edit([&](Workspace& workspace) { binding.set(workspace, value); }, gesture);
    }

    Document& document_;
    QFormLayout* layout_;
    std::vector<std::function<void(const Workspace&)>> refreshers_;
    bool isDeaf_ = false;  // to its controls, while it sets them itself and once it is retired
};

}  // namespace fluxscope
