#include "render/opaque/contour.h"

#include <vtkCellArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <cmath>

namespace fluxscope {

Contour contourOf(std::span<const float> values, std::array<int, 3> size, double value) {
    const vtkNew<vtkImageData> lattice;
    lattice->SetDimensions(size.data());
    lattice->AllocateScalars(VTK_FLOAT, 1);
    // Whatever touches this stand-in is dropped below. It is near enough to put such points well inside their
    // edges.
    const auto standIn = static_cast<float>(value - 1 - std::abs(value));
    std::ranges::replace_copy_if(
        values, static_cast<float*>(lattice->GetScalarPointer()), [](float each) { return std::isnan(each); },
        standIn);
    const vtkNew<vtkFlyingEdges3D> edges;
    edges->SetInputData(lattice);
    edges->SetValue(0, value);
    edges->ComputeNormalsOff();
    edges->ComputeScalarsOff();
    edges->Update();

    vtkPolyData& surface = *edges->GetOutput();
    Contour contour;
    std::vector<bool> isReal;
    for (vtkIdType n = 0; n < surface.GetNumberOfPoints(); ++n) {
        const double* at = surface.GetPoint(n);
        const auto isKnown = [&](double (*rounded)(double)) {
            return !std::isnan(values[static_cast<size_t>(
                (rounded(at[2]) * size[1] + rounded(at[1])) * size[0] + rounded(at[0]))]);
        };
        isReal.push_back(isKnown(std::floor) && isKnown(std::ceil));
        contour.points.push_back(
            {static_cast<float>(at[0]), static_cast<float>(at[1]), static_cast<float>(at[2])});
    }
    vtkIdType count = 0;
    const vtkIdType* corners = nullptr;
    for (surface.GetPolys()->InitTraversal(); surface.GetPolys()->GetNextCell(count, corners) != 0;) {
        if (std::all_of(corners, corners + count, [&](vtkIdType corner) { return isReal[corner]; }))
            contour.corners.insert(contour.corners.end(), corners, corners + count);
    }
    return contour;
}

}  // namespace fluxscope
