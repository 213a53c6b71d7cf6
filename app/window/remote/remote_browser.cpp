#include "app/window/remote/remote_browser.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QFileIconProvider>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QTreeWidget>

#include "app/window/model/task.h"
#include "app/window/remote/profile_dialog.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/source/paths.h"
#include "data/source/remote_paths.h"
#include "data/ssh/far_source.h"

namespace fluxscope {
namespace {

FarFolder listFolder(const Address& folder) {
    if (folder.scheme == "ssh") return listFarFolder(folder);
    auto entries = listRemoteFolder(folder);
    if (!entries)
        throw Error(folder.shown() + " is not a folder that can be listed",
                    "if it is a file or a store, press Open");
    return {(folder / "").text(), std::move(*entries)};
}

// The folders that were last opened from.
class History {
public:
    QStringList folders() const { return settings_.value("remoteFolders").toStringList(); }

    void add(const Address& folder) {
        QStringList all = folders();
        all.prepend(QString::fromStdString(folder.shown()));
        all.removeDuplicates();
        settings_.setValue("remoteFolders", all.mid(0, 12));
    }

private:
    QSettings settings_{QString::fromStdString(userConfigFolder() / "window.ini"), QSettings::IniFormat};
};

class RemoteBrowser : public QDialog {
public:
    RemoteBrowser(QWidget* parent, Document& document, std::function<void(const QStringList&)> open)
        : QDialog(parent), open_(std::move(open)), notice_(new Notice(document)) {
        setObjectName("remoteBrowser");
        setWindowTitle("Open from a cluster, a bucket or the web");
        setAttribute(Qt::WA_DeleteOnClose);
        address_->setObjectName("address");
        address_->setEditable(true);
        address_->setInsertPolicy(QComboBox::NoInsert);
        address_->setCompleter(nullptr);
        address_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        address_->addItems(History().folders());
        address_->lineEdit()->setPlaceholderText("ssh://host/path, https://…, s3://…, gs://… or webhdfs://…");
        list_->setObjectName("entries");
        list_->setHeaderLabels({"Name", "Size"});
        list_->setRootIsDecorated(false);
        list_->setUniformRowHeights(true);
        list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
        list_->header()->setStretchLastSection(false);
        list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        notice_->setObjectName("browsingFault");
        state_->setText(
            "Press Enter to list a folder. A folder, a glob or several files open as one series.");

        QPushButton* settings = button("Host settings…", [this] { editHost(); });
        QWidget* top = sideBySide({address_, button("Up", [this] { browse(Address(typed()).parent()); })});
        static_cast<QBoxLayout*>(top->layout())->setStretch(0, 1);
        auto* layout = new QVBoxLayout(this);
        for (QWidget* part : std::initializer_list<QWidget*>{
                 top, notice_, list_, state_,
                 sideBySide({settings, nullptr, button("Open", [this] { openChosen(); }),
                             button("Cancel", [this] { reject(); })})})
            layout->addWidget(part);
        const auto follow = [this, settings] {
            settings->setEnabled(schemeOf(typed()) == "ssh");
            list_->clearSelection();
        };
        follow();
        connect(address_, &QComboBox::editTextChanged, this, follow);
        connect(address_->lineEdit(), &QLineEdit::returnPressed, this, &RemoteBrowser::enter);
        connect(address_->view(), &QAbstractItemView::pressed, this, &RemoteBrowser::enter,
                Qt::QueuedConnection);
        connect(list_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
            const FolderEntry& entry = entryOf(item);
            entry.isFolder && !isNamedAsStore(entry.name) ? browse(Address(folder_.address) / entry.name)
                                                          : openChosen();
        });
        resize(720, 480);
    }

private:
    QPushButton* button(const QString& text, const std::function<void()>& action) {
        auto* made = new QPushButton(text);
        made->setObjectName(text);
        made->setAutoDefault(false);
        connect(made, &QPushButton::clicked, this, action);
        return made;
    }

    // A bare host, or scp's host:path, is taken for ssh.
    std::string typed() const {
        std::string text = address_->currentText().trimmed().toStdString();
        if (text.empty() || isAddress(text)) return text;
        if (const size_t colon = text.find(':'); colon != std::string::npos)
            text.replace(colon, 1, text[colon + 1] == '/' ? "" : text[colon + 1] == '~' ? "/" : "/~/");
        return "ssh://" + text;
    }

    const FolderEntry& entryOf(const QTreeWidgetItem* item) const {
        return folder_.entries[item->data(0, Qt::UserRole).toInt()];
    }

    void enter() {
        const std::string name = Address(typed()).name();
        isNamedAsData(name) || isNamedAsStore(name) || name.find_first_of("*?[{") != std::string::npos
            ? openChosen()
            : browse(Address(typed()));
    }

    void browse(const Address& folder) {
        if (folder.host.empty()) return;
        allowLoginsFor(std::array{folder.text()});
        notice_->display(std::nullopt);
        state_->setText(QString::fromStdString("Asking " + folder.host + "…"));
        listing_.start([folder](const Progress&) { return listFolder(folder); },
                       [this](const FarFolder& found) { display(found); },
                       [this](const Error& error) {
                           state_->clear();
                           notice_->display(error);
                       });
    }

    void display(const FarFolder& found) {
        list_->clear();
        folder_ = found;
        std::erase_if(folder_.entries, [](const FolderEntry& entry) { return entry.name.starts_with('.'); });
        std::ranges::stable_partition(folder_.entries, &FolderEntry::isFolder);
        const QFileIconProvider provider;
        const std::array icons = {provider.icon(QFileIconProvider::File),
                                  provider.icon(QFileIconProvider::Folder)};
        QList<QTreeWidgetItem*> items;
        for (const FolderEntry& entry : folder_.entries) {
            const QString size =
                entry.bytes > 0 && !entry.isFolder
                    ? QLocale::c().formattedDataSize(entry.bytes, 1, QLocale::DataSizeSIFormat)
                    : "";
            auto* item = new QTreeWidgetItem({QString::fromStdString(entry.name), size});
            item->setData(0, Qt::UserRole, items.size());
            item->setIcon(0, icons[entry.isFolder ? 1 : 0]);
            item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
            if (!entry.isFolder && !isNamedAsData(entry.name))
                item->setForeground(0, palette().placeholderText());
            items << item;
        }
        list_->addTopLevelItems(items);
        address_->setEditText(QString::fromStdString(folder_.address));
        state_->setText(QString::fromStdString(counted(items.size(), "item")) +
                        ". With none chosen, Open takes the whole folder.");
    }

    void openChosen() {
        QStringList paths;
        for (const QTreeWidgetItem* item : list_->selectedItems())
            paths << QString::fromStdString((Address(folder_.address) / entryOf(item).name).text());
        if (paths.empty() && !typed().empty()) paths << QString::fromStdString(typed());
        if (paths.empty()) return;
        History().add(Address(paths[0].toStdString()).parent());
        accept();
        open_(paths);
    }

    void editHost() try {
        const Address address(typed());
        editProfile(this, profileOf(SshTarget(address).host), [this, address](const Profile& profile) {
            try {
                saveProfile(profile);
                Host::of(address)->hangUp();
                browse(address.path.ends_with('/') || address.path.empty() ? address : address.parent());
            } catch (...) {
                notice_->display(currentError());
            }
        });
    } catch (...) {
        notice_->display(currentError());
    }

    std::function<void(const QStringList&)> open_;
    QComboBox* address_ = new QComboBox;
    QTreeWidget* list_ = new QTreeWidget;
    QLabel* state_ = mutedLabel();
    Notice* notice_;
    FarFolder folder_;
    Task listing_;
};

}  // namespace

void askWhatToOpenRemotely(QWidget* parent, Document& document,
                           const std::function<void(const QStringList&)>& open) {
    (new RemoteBrowser(parent, document, open))->open();
}

}  // namespace fluxscope
