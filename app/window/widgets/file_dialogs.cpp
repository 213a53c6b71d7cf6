#include "app/window/widgets/file_dialogs.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPushButton>

namespace fluxscope {
namespace {

QFileDialog* makeDialog(QWidget* parent, const QString& title, const QString& filters) {
    auto* dialog = new QFileDialog(parent, title, {}, filters);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

}  // namespace

void askWhereToSave(QWidget* parent, const QString& title, const QString& filters,
                    const std::function<void(const QString&)>& save) {
    QFileDialog* dialog = makeDialog(parent, title, filters);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    const auto followFilter = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section(";;", 0, 0).section("*.", 1).section(')', 0, 0));
    };
    followFilter(filters);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, followFilter);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, save);
    dialog->open();
}

void askForFile(QWidget* parent, const QString& title, const QString& filters,
                const std::function<void(const QString&)>& take) {
    QFileDialog* dialog = makeDialog(parent, title, filters);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, take);
    dialog->open();
}

void askForFiles(QWidget* parent, const QString& title, const QString& filters,
                 const std::function<void(const QStringList&)>& take) {
    QFileDialog* dialog = makeDialog(parent, title, filters);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, take);
    dialog->open();
}

void askWhatToOpen(QWidget* parent, bool folder, const std::function<void(const QStringList&)>& open,
                   const std::function<void()>& goRemote) {
    QFileDialog* dialog = makeDialog(
        parent,
        folder ? "Open a Zarr store, a library, or a folder of files as one series"
               : "Open files or a workspace",
        folder ? ""
               : "Fields and workspaces (*.nc *.nc4 *.cdf *.h5 *.he5 *.hdf *.tif *.tiff *.grib2 *.grb2 "
                 "*.zarr.zip *.fluxscope);;All files (*)");
    dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, open);
    if (auto* buttons = dialog->findChild<QDialogButtonBox*>(); buttons && goRemote) {
        QPushButton* remote = buttons->addButton("Remote…", QDialogButtonBox::RejectRole);
        remote->setObjectName("remote");
        QObject::connect(remote, &QPushButton::clicked, parent, goRemote, Qt::QueuedConnection);
    }
    dialog->open();
}

}  // namespace fluxscope
