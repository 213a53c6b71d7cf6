// The Open dialog for addresses: it lists the folders of an SSH host, a bucket or a web server.
#pragma once

#include <QStringList>
#include <functional>

class QWidget;

namespace fluxscope {

class Document;

void askWhatToOpenRemotely(QWidget* parent, Document& document,
                           const std::function<void(const QStringList&)>& open);

}  // namespace fluxscope
