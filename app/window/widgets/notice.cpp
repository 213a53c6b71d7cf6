#include "app/window/widgets/notice.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "app/window/widgets/layouts.h"

namespace fluxscope {
namespace {

QString sentence(const std::string& clause) {
    QString text = QString::fromStdString(clause);
    // A first word that may be a name from a file keeps its case.
    static const QStringList plainOpenings = {"the",  "there",   "it", "every", "no",
                                              "only", "nothing", "a",  "on",    "this"};
    if (plainOpenings.contains(text.section(' ', 0, 0))) text[0] = text[0].toUpper();
    return text + ".";
}

std::string labelOf(const Question& question) {
    static const std::map<std::string, std::string> labels = {
        {"positive", "Positive is"},
        {"extent", "West, south, east and north edges"},
        {"first_row", "The first row is in the"},
        {"date_pattern", "The date in the files' names"}};
    if (labels.contains(question.attribute)) return labels.at(question.attribute);
    return question.variable == "*" ? question.attribute : question.variable + " " + question.attribute;
}

QComboBox* answerBox(const Question& question) {
    auto* box = new QComboBox;
    box->setObjectName(QString::fromStdString(question.attribute));
    for (const std::string& choice : question.choices) {
        const QString value = QString::fromStdString(choice);
        const QString meaning = question.attribute != "positive" ? ""
                                : choice == "up"                 ? " (out of the sea)"
                                                                 : " (into the sea)";
        box->addItem(value + meaning, value);
    }
    // Nothing is chosen for the user: a wrong sign would go unnoticed.
    box->setEditable(question.attribute != "positive");
    box->setPlaceholderText("choose");
    box->setCurrentIndex(-1);
    if (box->isEditable()) box->lineEdit()->setPlaceholderText("choose or type");
    box->setMinimumContentsLength(16);
    return box;
}

}  // namespace

Notice::Notice(Document& document, bool dismissable) : document_(document), dismissable_(dismissable) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::ToolTipBase);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    (new QVBoxLayout(this))->setContentsMargins(10, 6, 10, 6);
    hide();
}

void Notice::display(const std::optional<Error>& error, int source) {
    const bool asks = error && !error->questions.empty() && source >= 0;
    const QString message = !error ? "" : sentence(asks ? error->cause : error->what());
    if (message == message_ && source == source_) return;
    message_ = message;
    source_ = source;
    if (content_) {
        content_->hide();
        std::exchange(content_, nullptr)->deleteLater();
    }
    setVisible(error.has_value());
    if (!error) return;

    QLabel* label = plainLabel(message);
    label->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);

    content_ = label;
    if (asks) content_ = stacked({label, questionRow(error->questions, source)});
    if (locate_ && source >= 0 && error->cause.starts_with("there is no file"))
        content_ = sideBySide({content_, button("Locate…", this, [this, source] { locate_(source); })});
    if (reconnect_ && error->recovery != Recovery::None) {
        auto* again = new QPushButton("Reconnect");
        again->setObjectName("reconnect");
        connect(again, &QPushButton::clicked, this, [reconnect = reconnect_] { reconnect(); });
        content_ = sideBySide({content_, again});
    }
    if (dismissable_) {
        auto* close = new QPushButton("Close");
        connect(close, &QPushButton::clicked, this, [this] { display(std::nullopt); });
        content_ = sideBySide({content_, close});
    }
    layout()->addWidget(content_);
}

QWidget* Notice::questionRow(const std::vector<Question>& questions, int source) {
    QWidget* row = sideBySide({});
    row->setContentsMargins(0, 6, 0, 0);
    std::map<std::string, QComboBox*> answers;
    for (const Question& question : questions) {
        row->layout()->addWidget(plainLabel(QString::fromStdString(labelOf(question))));
        row->layout()->addWidget(answers[question.variable + "." + question.attribute] = answerBox(question));
    }
    auto* apply = new QPushButton("Apply");
    apply->setObjectName("apply");
    connect(apply, &QPushButton::clicked, this, [this, answers, source] {
        document_.edit([&](Workspace& workspace) {
            for (const auto& [key, box] : answers) {
                const QString value =
                    box->isEditable() ? box->currentText().trimmed() : box->currentData().toString();
                if (!value.isEmpty()) workspace.sources.at(source).overrides[key] = value.toStdString();
            }
        });
    });
    row->layout()->addWidget(apply);
    static_cast<QBoxLayout*>(row->layout())->addStretch();
    return row;
}

}  // namespace fluxscope
