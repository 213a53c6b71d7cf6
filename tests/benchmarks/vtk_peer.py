"""Times VTK's CPU ray caster on the scene of volume_row.py. Runs in the environment that has VTK."""

import sys
from pathlib import Path

import numpy as np
import vtkmodules.vtkRenderingOpenGL2
import vtkmodules.vtkRenderingVolumeOpenGL2  # noqa: F401  (both register their classes)
from harness import best_of
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkObject, vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkRenderer, vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkFixedPointVolumeRayCastMapper


def make_volume(folder: Path, nx: int, ny: int, nz: int) -> vtkVolume:
    voxel = 1 / nx
    image = vtkImageData()
    image.SetDimensions(nx, ny, nz)
    image.SetSpacing(voxel, voxel, voxel)
    image.SetOrigin((1 - nx) * voxel / 2, (1 - ny) * voxel / 2, (0.5 - nz) * voxel)
    image.GetPointData().SetScalars(numpy_to_vtk(np.fromfile(folder / "shades.u8", "u1"), deep=True))
    colour, opacity = vtkColorTransferFunction(), vtkPiecewiseFunction()
    for shade, entry in enumerate(np.fromfile(folder / "transfer.f32", "f4").reshape(-1, 4)[::2], 1):
        colour.AddRGBPoint(shade, *entry[:3])
        opacity.AddPoint(shade, 1 - np.exp(-entry[3] * voxel))

    mapper = vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputData(image)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.IntermixIntersectingGeometryOff()
    mapper.SetSampleDistance(voxel)
    volume = vtkVolume()
    volume.SetMapper(mapper)
    look = volume.GetProperty()
    look.SetColor(colour)
    look.SetScalarOpacity(opacity)
    look.SetScalarOpacityUnitDistance(voxel)
    look.SetInterpolationTypeToLinear()
    return volume


def main() -> None:
    vtkObject.GlobalWarningDisplayOff()
    folder = Path(sys.argv[1])
    nx, ny, nz, width, height = map(int, sys.argv[2:])
    cameras = np.fromfile(folder / "cameras.f32", "f4").reshape(-1, 3)
    renderer, window = vtkRenderer(), vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(width, height)
    window.AddRenderer(renderer)
    camera = renderer.GetActiveCamera()
    camera.SetFocalPoint(0, 0, -nz / nx / 2)
    camera.SetViewUp(0, 0, 1)

    def orbit() -> None:
        for position in cameras[::-1]:
            camera.SetPosition(*position)
            camera.SetClippingRange(0.05, 50)
            window.Render()
            window.WaitForCompletion()

    # Clearing and swapping a software window is no part of ray casting.
    empty, _ = best_of(3, orbit)
    renderer.AddVolume(make_volume(folder, nx, ny, nz))
    full, _ = best_of(3, orbit)
    print((full - empty) / len(cameras))
    pixels = vtkUnsignedCharArray()
    window.GetPixelData(0, 0, width - 1, height - 1, True, pixels, 0)
    vtk_to_numpy(pixels).reshape(height, -1)[::-1].tofile(folder / "vtk.rgb")


if __name__ == "__main__":
    main()
