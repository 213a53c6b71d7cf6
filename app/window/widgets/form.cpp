#include "app/window/widgets/form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "app/window/widgets/layouts.h"
#include "app/window/widgets/track.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

double valueAt(const Scale& scale, double share) {
    if (scale.spacing == Scale::Logarithmic) return scale.least * std::pow(scale.most / scale.least, share);
    return std::lerp(scale.least, scale.most, scale.spacing == Scale::Squared ? share * share : share);
}

double shareOf(const Scale& scale, double value) {
    const double held = std::clamp(value, scale.least, scale.most);
    if (scale.spacing == Scale::Logarithmic)
        return std::log(held / scale.least) / std::log(scale.most / scale.least);
    const double share = (held - scale.least) / (scale.most - scale.least);
    return scale.spacing == Scale::Squared ? std::sqrt(share) : share;
}

// What is being typed is left alone.
void showText(QLineEdit* edit, const std::string& text) {
    if (edit->isModified() || edit->text().toStdString() == text) return;
    edit->setText(QString::fromStdString(text));
    edit->setCursorPosition(0);
}

}  // namespace

Form::Form(Document& document) : document_(document), layout_(new QFormLayout(this)) {
    layout_->setContentsMargins(8, 6, 8, 6);
    layout_->setVerticalSpacing(5);
}

void Form::refresh() {
    isDeaf_ = true;
    for (const auto& refresher : refreshers_) refresher(document_.workspace());
    isDeaf_ = false;
}

void Form::retire() {
    isDeaf_ = true;
    refreshers_.clear();
    for (QObject* control : findChildren<QObject*>()) control->disconnect(this);
    hide();
    deleteLater();
}

void Form::heading(const QString& text) { layout_->addRow(headingLabel(text)); }

void Form::row(const QString& label, QWidget* widget) {
    label.isEmpty() ? layout_->addRow(widget) : layout_->addRow(label, widget);
}

void Form::number(const QString& label, const Scale& scale, const Binding<double>& binding) {
    auto* track = new Track({0});
    auto* box = new QDoubleSpinBox;
    box->setObjectName(label);
    box->setDecimals(scale.decimals);
    box->setRange(scale.least, scale.most);
    box->setSingleStep(std::pow(10, -scale.decimals));
    box->setSuffix(scale.unit);
    box->setKeyboardTracking(false);
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setAlignment(Qt::AlignRight);
    box->setFixedWidth(box->fontMetrics().horizontalAdvance("000000 m"));
    connect(track, &Track::dragged, box,
            [=](const std::vector<double>& handles) { box->setValue(valueAt(scale, handles[0])); });
    connect(box, &QDoubleSpinBox::valueChanged, this, [=, this](double value) { set(binding, value, box); });
    onRefresh([=, shown = std::optional<double>()](const Workspace& workspace) mutable {
        const double value = binding.get(workspace);
        if (std::exchange(shown, value) != value) box->setValue(value);
        track->setHandles({shareOf(scale, value)});
    });
    row(label, sideBySide({track, box}));
}

void Form::choice(const QString& label, const QStringList& names, const Binding<int>& binding) {
    auto* box = new QComboBox;
    box->setObjectName(label);
    box->addItems(names);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(box, &QComboBox::currentIndexChanged, this, [=, this](int index) { set(binding, index); });
    onRefresh([=](const Workspace& workspace) { box->setCurrentIndex(binding.get(workspace)); });
    row(label, box);
}

void Form::word(const QString& label, const std::vector<std::string>& words, const QString& blank,
                const Binding<std::string>& binding) {
    std::vector<std::string> values = words;
    if (!blank.isNull()) values.insert(values.begin(), "");
    QStringList names;
    for (const std::string& value : values) names << (value.empty() ? blank : QString::fromStdString(value));
    choice(label, names,
           {[=](const Workspace& workspace) {
                const auto found = std::ranges::find(values, binding.get(workspace));
                return found == values.end() ? -1 : static_cast<int>(found - values.begin());
            },
            [=](Workspace& workspace, int index) { binding.set(workspace, values.at(index)); }});
}

void Form::text(const QString& label, const QString& placeholder, const Binding<std::string>& binding) {
    auto* edit = new QLineEdit;
    edit->setObjectName(label);
    edit->setPlaceholderText(placeholder);
    connect(edit, &QLineEdit::editingFinished, this, [=, this] {
        if (!edit->isModified()) return;
        edit->setModified(false);
        set(binding, edit->text().trimmed().toStdString());
        if (!isDeaf_) refresh();  // a text that was refused gives way to the value
    });
    onRefresh([=](const Workspace& workspace) { showText(edit, binding.get(workspace)); });
    row(label, edit);
}

void Form::paragraph(const QString& label, const Binding<std::string>& binding) {
    auto* edit = new QPlainTextEdit;
    edit->setObjectName(label);
    edit->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    edit->setTabChangesFocus(true);
    const auto take = [=, this] { set(binding, edit->toPlainText().trimmed().toStdString()); };
    connect(new QShortcut(QKeySequence("Ctrl+Return"), edit, nullptr, nullptr, Qt::WidgetShortcut),
            &QShortcut::activated, this, take);
    onRefresh([=, shown = std::string()](const Workspace& workspace) mutable {
        const std::string before = std::exchange(shown, binding.get(workspace));
        if (before != shown && edit->toPlainText().trimmed().toStdString() != shown)
            edit->setPlainText(QString::fromStdString(shown));
    });
    row("", edit);
    row("", sideBySide({nullptr, button("Run (Ctrl+Return)", this, take)}));
}

QComboBox* Form::suggested(const QString& label, const QString& placeholder,
                           const Binding<std::string>& binding, QWidget* beside) {
    auto* box = new QComboBox;
    box->setEditable(true);
    box->setCompleter(nullptr);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    box->setFocusPolicy(Qt::StrongFocus);
    QLineEdit* edit = box->lineEdit();
    edit->setObjectName(label);
    edit->setPlaceholderText(placeholder);
    const auto take = [=, this] {
        edit->setModified(false);
        set(binding, edit->text().trimmed().toStdString());
    };
    connect(box, &QComboBox::activated, this, [=](int index) {
        if (box->itemData(index).isValid()) edit->setText(box->itemData(index).toString());
        take();
    });
    connect(edit, &QLineEdit::editingFinished, this, [=] {
        if (edit->isModified()) take();
    });
    onRefresh([=](const Workspace& workspace) { showText(edit, binding.get(workspace)); });
    row(label, beside ? sideBySide({box, beside}) : box);
    return box;
}

void Form::flag(const QString& label, const Binding<bool>& binding) {
    auto* box = new QCheckBox(label);
    box->setObjectName(label);
    connect(box, &QCheckBox::toggled, this, [=, this](bool on) { set(binding, on); });
    onRefresh([=](const Workspace& workspace) { box->setChecked(binding.get(workspace)); });
    row(" ", box);
}

void Form::shares(const QString& label, const Binding<Range>& binding) {
    auto* track = new Track({0, 1});
    track->setObjectName(label);
    connect(track, &Track::dragged, this,
            [=, this](const std::vector<double>& ends) { set(binding, Range{ends[0], ends[1]}, track); });
    onRefresh([=](const Workspace& workspace) {
        track->setHandles({binding.get(workspace).low, binding.get(workspace).high});
    });
    row(label, track);
}

void Form::range(const QString& label, const Binding<std::optional<Range>>& binding,
                 const std::function<std::optional<Range>()>& automatic) {
    auto* low = new QLineEdit;
    auto* high = new QLineEdit;
    auto* reset = new QToolButton;
    low->setObjectName(label + " low");
    high->setObjectName(label + " high");
    reset->setText("Auto");
    reset->setCheckable(true);
    reset->setToolTip("From the 2nd to the 98th percentile");
    connect(reset, &QToolButton::clicked, this,
            [=, this](bool on) { set(binding, on ? std::nullopt : automatic()); });
    for (QLineEdit* edit : {low, high}) {
        connect(edit, &QLineEdit::editingFinished, this, [=, this] {
            if (!edit->isModified()) return;
            edit->setModified(false);
            const auto from = parseNumber(low->text().trimmed().toStdString());
            const auto to = parseNumber(high->text().trimmed().toStdString());
            if (from && to && std::isfinite(*to - *from)) set(binding, std::optional(Range{*from, *to}));
            refresh();
        });
    }
    onRefresh([=](const Workspace& workspace) {
        const std::optional<Range> own = binding.get(workspace);
        const std::optional<Range> shown = own ? own : automatic();
        reset->setChecked(!own);
        showText(low, shown ? numberText(shown->low, 6) : "");
        showText(high, shown ? numberText(shown->high, 6) : "");
    });
    row(label, sideBySide({low, high, reset}));
}

}  // namespace fluxscope
