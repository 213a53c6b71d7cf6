// Edits and tests the cluster profiles.
#pragma once

class QDialog;
class QWidget;

namespace fluxscope {

// It is open, and deletes itself. Throws if the saved profiles cannot be read.
QDialog* editClusters(QWidget* parent);

}  // namespace fluxscope
