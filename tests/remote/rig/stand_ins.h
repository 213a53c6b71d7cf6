// Small servers that follow the specifications of WebHDFS and of OPeNDAP's DAP2.
#pragma once

#include "tests/remote/rig/sockets.h"

namespace fluxscope::test {

// OPEN, with its redirect to a data node; GETFILESTATUS; LISTSTATUS. It wants user.name=ada.
Listener webHdfsServer(const std::string& root);

// NAME.dds, .das and .dods under any path, of the NetCDF files in the folder whose variables are floats and
// doubles.
Listener opendapServer(const std::string& root);

}  // namespace fluxscope::test
