#include "app/window/analysis/analysis_form.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QToolButton>

#include "app/window/model/edits.h"
#include "app/window/model/task.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"
#include "data/library/overview.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

using Type = Parameter::Type;

QString hintFor(const Parameter& parameter) {
    const QString unit = typesetUnits(parameter.unit);
    if (parameter.name == "step") return "0.25, 2min or 15sec";
    if (parameter.name == "to" && parameter.repeats) return "NAME=LON,LAT; …";
    switch (parameter.type) {
        case Type::Region:
            return "W,S,E,N, a sea or a file";
        case Type::Place:
            return "LON,LAT[,DEPTH]";
        case Type::Line:
            return "LON,LAT,LON,LAT…";
        case Type::Time:
            return "2010-07 or 2000/2014";
        case Type::Input:
            return unit.isEmpty() ? "a variable" : "variable, or " + unit;
        case Type::Labelled:
            return "LABEL=FILE; LABEL=FILE";
        case Type::Formula:
            return "NAME = a * b";
        default:
            return (QString::fromStdString(parameter.fallback) + " " + unit).trimmed();
    }
}

// The values of an option that repeats are shown with semicolons between them.
Binding<std::string> bindingOf(const Parameter& parameter, const int& index) {
    return {[&](const Workspace& workspace) {
                const auto& arguments = workspace.analyses[index].arguments;
                const std::string text =
                    arguments.contains(parameter.name) ? arguments.at(parameter.name) : "";
                return parameter.repeats ? join(split(text, "\n"), "; ") : text;
            },
            [&](Workspace& workspace, const std::string& text) {
                std::vector<std::string> values = split(text, parameter.repeats ? ";" : "");
                for (std::string& value : values) value = std::string(trimmed(value));
                auto& arguments = workspace.analyses[index].arguments;
                arguments[parameter.name] = join(values, "\n");
                if (text.empty()) arguments.erase(parameter.name);
            }};
}

// Its own source's by name, and the others' as FILE:VARIABLE.
void offerVariables(QComboBox& box, const Studio& studio, int own, const Parameter& parameter,
                    const Binding<std::string>& binding) {
    const Workspace& workspace = studio.document.workspace();
    const bool adds = parameter.type == Type::Labelled || parameter.type == Type::Formula;
    for (int source = 0; source < std::ssize(workspace.sources); ++source) {
        if (studio.pool.source(source) && studio.pool.source(source)->library) continue;
        const QString title = sourceName(workspace.sources[source]);
        for (const std::string& name : variableNames(studio, source)) {
            QString text =
                QString::fromStdString((source == own ? "" : pathOf(workspace.sources[source]) + ":") + name);
            if (parameter.type == Type::Labelled)
                text = (source == own ? text : title.section('.', 0, 0)) + "=" + text;
            if (parameter.type == Type::Formula && source != own) text = '"' + text + '"';
            box.addItem((source == own ? "" : title + ": ") + QString::fromStdString(name), text);
            box.setItemData(box.count() - 1, text, Qt::UserRole + 1);
        }
    }
    if (parameter.name == "wind-variance") box.addItem("rayleigh");
    box.view()->setMinimumWidth(box.view()->sizeHintForColumn(0) + 24);
    if (!adds) return;
    // These add to what is there.
    QObject::connect(&box, &QComboBox::highlighted, &box, [&box, &studio, binding, &parameter](int item) {
        const QString before = QString::fromStdString(binding.get(studio.document.workspace()));
        const QString joint = before.isEmpty() ? (parameter.type == Type::Formula ? "result = " : "")
                              : parameter.type == Type::Formula ? " "
                                                                : "; ";
        box.setItemData(item, before + joint + box.itemData(item, Qt::UserRole + 1).toString());
    });
}

void offerSeas(QComboBox& box) {
    auto* task = new Task;
    task->setParent(&box);
    task->start(
        [](const Progress&) {
            static const std::vector<std::string> names = seaNames();
            return names;
        },
        [&box](const std::vector<std::string>& names) {
            // The first item that is added would replace the text.
            const QString text = box.currentText();
            for (const std::string& name : names) box.addItem(QString::fromStdString(name));
            box.setCurrentIndex(-1);
            box.setEditText(text);
            box.view()->setMinimumWidth(260);
        },
        [](const Error&) {});
}

// Those of a library that the option takes.
std::vector<std::string> namesFor(const Parameter& parameter, const Studio& studio, int own) {
    const SourcePtr source = studio.pool.source(parameter.name == "obs" || !studio.pool.source(own) ||
                                                        !studio.pool.source(own)->library
                                                    ? std::max(librarySource(studio), 0)
                                                    : own);
    std::vector<std::string> names;
    if (!source || !source->library || parameter.type != Type::Text) return names;
    const Overview& library = *source->library;
    if (isOneOf(parameter.name, {"version", "branch", "from", "to"})) return library.versionNames;
    if (parameter.name == "var" || isOneOf(parameter.name, {"obs", "obs-sst", "obs-salinity"}))
        std::ranges::transform(library.variables, std::back_inserter(names), &Overview::Observed::name);
    if (parameter.name == "platform")
        std::ranges::transform(library.platforms, std::back_inserter(names), &Overview::Platform::name);
    return names;
}

QToolButton* browseButton(Studio& studio, const Parameter& parameter, const Binding<std::string>& binding) {
    auto* button = new QToolButton;
    button->setText("…");
    button->setToolTip("Choose a file");
    QObject::connect(button, &QToolButton::clicked, button, [=, &studio, &parameter] {
        askForFile(button, "Choose a file",
                   parameter.type == Type::Table && parameter.name != "with"
                       ? "Tables (*.csv *.tsv *.txt);;All files (*)"
                       : "All files (*)",
                   [=, &studio, &parameter](const QString& file) {
                       std::string text = file.toStdString();
                       if (parameter.type == Type::Labelled)
                           text = binding.get(studio.document.workspace()) + ";" +
                                  std::filesystem::path(text).stem().string() + "=" + text;
                       studio.document.edit([&](Workspace& workspace) { binding.set(workspace, text); });
                   });
    });
    return button;
}

}  // namespace

Form* makeAnalysisForm(Studio& studio, const int& index) {
    const Analysis& analysis = studio.document.workspace().analyses[index];
    auto* form = new Form(studio.document);
    for (const Parameter& parameter : operation(analysis.operation).parameters) {
        if (parameter.name == "output" && !parameter.required) continue;  // Export does that
        const Binding<std::string> value = bindingOf(parameter, index);
        const QString label = columnTitle(parameter.name);
        if (parameter.name == "query") {
            form->paragraph(label, value);
        } else if (const std::vector<std::string> names = namesFor(parameter, studio, analysis.source);
                   !names.empty()) {
            QComboBox* box = form->suggested(label,
                                             parameter.required                            ? ""
                                             : contains(parameter.help, "Default: latest") ? "latest"
                                             : contains(parameter.help, "Default: all")    ? "all"
                                                                                           : "",
                                             value);
            for (const std::string& name : names) box->addItem(QString::fromStdString(name));
            box->setCurrentIndex(-1);
        } else if (parameter.type == Type::Variable) {
            form->word(label, variableNames(studio, analysis.source), "default", value);
        } else if (parameter.type == Type::Choice) {
            form->word(
                label, parameter.choices,
                parameter.fallback.empty() ? "" : QString::fromStdString(parameter.fallback + " (default)"),
                value);
        } else if (parameter.type == Type::Flag) {
            form->flag(label,
                       {[value](const Workspace& workspace) { return !value.get(workspace).empty(); },
                        [value](Workspace& workspace, bool on) { value.set(workspace, on ? "true" : ""); }});
        } else if (parameter.type == Type::Region || parameter.type == Type::Table) {
            QComboBox* box =
                form->suggested(label, hintFor(parameter), value, browseButton(studio, parameter, value));
            if (parameter.type == Type::Region) offerSeas(*box);
        } else if (parameter.type == Type::Input || parameter.type == Type::Labelled ||
                   parameter.type == Type::Formula) {
            QComboBox* box = form->suggested(
                label, hintFor(parameter), value,
                parameter.type == Type::Formula ? nullptr : browseButton(studio, parameter, value));
            offerVariables(*box, studio, analysis.source, parameter, value);
            box->setCurrentIndex(-1);
        } else {
            form->text(label, hintFor(parameter), value);
        }
        form->findChild<QWidget*>(label)->setToolTip(plainTip(QString::fromStdString(parameter.help)));
    }
    return form;
}

}  // namespace fluxscope
