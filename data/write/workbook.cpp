#include "data/write/workbook.h"

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <cmath>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/gdal/gdal_setup.h"

namespace fluxscope {
namespace {

bool addSheet(GDALDataset& book, const char* name, const Table& table) {
    const auto& columns = table.columns;
    const auto& rows = table.rows;
    OGRLayer* sheet = book.CreateLayer(name, nullptr, wkbNone);
    bool isWritten = sheet != nullptr;
    for (size_t n = 0; isWritten && n < columns.size(); ++n) {
        const bool isText = std::ranges::any_of(rows, [n](const auto& row) { return row[n].index() == 1; });
        const OGRFieldDefn field(columns[n].c_str(), isText ? OFTString : OFTReal);
        isWritten = sheet->CreateField(&field) == OGRERR_NONE;
    }
    for (size_t row = 0; isWritten && row < rows.size(); ++row) {
        OGRFeature feature(sheet->GetLayerDefn());
        for (int n = 0; n < std::ssize(columns); ++n) {
            if (const auto* text = std::get_if<std::string>(&rows[row][n]))
                feature.SetField(n, text->c_str());
            else if (std::isfinite(std::get<double>(rows[row][n])))
                feature.SetField(n, std::get<double>(rows[row][n]));
        }
        isWritten = sheet->CreateFeature(&feature) == OGRERR_NONE;
    }
    return isWritten;
}

}  // namespace

void writeWorkbook(const std::string& path, const Table& table, const std::string& command) {
    if (table.rows.size() >= 1 << 20)
        throw Error("a sheet holds at most 1,048,575 rows", "write .csv or .parquet");
    writeAtomically(path, [&](const std::string& temporary) {
        const GdalScope gdal;
        GDALDatasetUniquePtr book(GetGDALDriverManager()->GetDriverByName("XLSX")->Create(
            gdalPath(temporary).c_str(), 0, 0, 0, GDT_Unknown, nullptr));
        gdal.check(book && addSheet(*book, "Result", table) &&
                       addSheet(*book, "Command", {{"command"}, {{command}}}) && book->Close() == CE_None,
                   path + " cannot be written", "check its folder and the free space");
    });
}

}  // namespace fluxscope
