"""Times OSPRay's scivis renderer, through its C interface, on the scene of volume_row.py."""

import ctypes
from ctypes import c_int64, c_uint64, c_void_p
from pathlib import Path

import numpy as np
from harness import PEERS, best_of

# From OSPEnums.h.
DATA, TRANSFER_FUNCTION, VOLUMETRIC_MODEL, INSTANCE = (
    0x8000000 + 100,
    0x8000000 + 113,
    0x8000000 + 115,
    0x8000000 + 108,
)
UCHAR, FLOAT, VEC3F, BOX1F = 2500, 6000, 6002, 10000
FB_RGBA8, FB_COLOR = 1, 1


class Ospray:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(PEERS / "lib/libospray.so"), ctypes.RTLD_GLOBAL)
        self.library.ospInit(None, None)
        self.shared: list[np.ndarray] = []

    def call(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self.library, "osp" + name)
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def data(self, array: np.ndarray, kind: int, *counts: int) -> tuple[int, c_void_p]:
        self.shared.append(array)
        shape = [part for count in (*counts, 1, 1)[:3] for part in (c_uint64(count), c_int64(0))]
        return DATA, self.call("NewSharedData", c_void_p(array.ctypes.data), kind, *shape, None, None)

    def list_of(self, kind: int, handle: c_void_p) -> tuple[int, c_void_p]:
        return self.data(np.array([handle.value], "u8"), kind, 1)

    def commit(self, handle: c_void_p, **parameters: object) -> c_void_p:
        """A parameter is a pair of a type and a C value, or one or three floats."""
        for name, value in parameters.items():
            if isinstance(value, tuple):
                self.call("SetParam", handle, name.encode(), value[0], ctypes.byref(value[1]))
            else:
                floats = np.array(value, "f4", ndmin=1)
                kind = FLOAT if len(floats) == 1 else VEC3F
                self.call("SetParam", handle, name.encode(), kind, c_void_p(floats.ctypes.data))
        self.call("Commit", handle)
        return handle


def make_world(osp: Ospray, folder: Path, nx: int, ny: int, nz: int) -> c_void_p:
    """In units of voxels, so that a sampling rate of 1 is one sample a voxel."""
    transfer = np.fromfile(folder / "transfer.f32", "f4").reshape(-1, 4)[::2]
    volume = osp.commit(
        osp.call("NewVolume", b"structuredRegular"),
        data=osp.data(np.fromfile(folder / "shades.u8", "u1"), UCHAR, nx, ny, nz),
        gridOrigin=[(1 - nx) / 2, (1 - ny) / 2, 0.5 - nz],
    )
    function = osp.commit(
        osp.call("NewTransferFunction", b"piecewiseLinear"),
        color=osp.data(transfer[:, :3].copy(), VEC3F, len(transfer)),
        opacity=osp.data(transfer[:, 3] / np.float32(nx), FLOAT, len(transfer)),
        value=(BOX1F, (ctypes.c_float * 2)(1, 255)),
    )
    model = osp.commit(osp.call("NewVolumetricModel", volume), transferFunction=(TRANSFER_FUNCTION, function))
    group = osp.commit(osp.call("NewGroup"), volume=osp.list_of(VOLUMETRIC_MODEL, model))
    return osp.commit(
        osp.call("NewWorld"), instance=osp.list_of(INSTANCE, osp.commit(osp.call("NewInstance", group)))
    )


def time_ospray(folder: Path, nx: int, ny: int, nz: int, width: int, height: int) -> float:
    osp = Ospray()
    world = make_world(osp, folder, nx, ny, nz)
    renderer = osp.commit(osp.call("NewRenderer", b"scivis"), volumeSamplingRate=1)
    camera = osp.commit(osp.call("NewCamera", b"perspective"), fovy=30, aspect=width / height, up=[0, 0, 1])
    frame = osp.call("NewFrameBuffer", width, height, FB_RGBA8, FB_COLOR)
    cameras = nx * np.fromfile(folder / "cameras.f32", "f4").reshape(-1, 3)

    def orbit() -> None:
        for position in cameras[::-1]:
            osp.commit(camera, position=position, direction=[0, 0, -nz / 2] - position)
            osp.call("RenderFrameBlocking", frame, renderer, camera, world)

    seconds, _ = best_of(3, orbit)
    pixels = ctypes.string_at(osp.call("MapFrameBuffer", frame, FB_COLOR), 4 * width * height)
    np.frombuffer(pixels, "u1").reshape(height, width, 4)[::-1, :, :3].tofile(folder / "ospray.rgb")
    return seconds / len(cameras)
