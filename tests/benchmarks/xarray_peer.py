"""Reads the first step of a remote variable with xarray, and prints the seconds and the sum of its values.

Usage: xarray_peer.py netcdf|h5netcdf|zarr URL VARIABLE, or xarray_peer.py sftp PATH VARIABLE SSH_CONFIG
"""

import getpass
import sys
import time

import fsspec
import fsspec.implementations.http  # imports are not timed
import h5netcdf  # noqa: F401
import netCDF4  # noqa: F401
import numpy as np
import paramiko
import xarray
import zarr  # noqa: F401

# Of read-ahead and block caches from 16 KiB to 16 MiB, this was the fastest.
BLOCK_BYTES = 64 << 10


class SftpFile(fsspec.spec.AbstractBufferedFile):
    def __init__(self, path: str, config_path: str) -> None:
        host = paramiko.SSHConfig.from_path(config_path).lookup("cluster")
        key = paramiko.Ed25519Key(filename=host["identityfile"][0])
        transport = paramiko.Transport((host["hostname"], int(host["port"])), default_window_size=1 << 24)
        transport.connect(username=getpass.getuser(), pkey=key)
        self.remote = transport.open_sftp_client().open(path)
        size = self.remote.stat().st_size
        super().__init__(None, path, block_size=BLOCK_BYTES, cache_type="readahead", size=size)

    def _fetch_range(self, start: int, end: int) -> bytes:
        """Asks for all its packets at once. A plain read waits for each 32 KiB."""
        return b"".join(self.remote.readv([(start, min(end, self.size) - start)]))


def open_dataset(way: str, where: str) -> xarray.Dataset:
    if way == "zarr":
        return xarray.open_zarr(where, chunks=None)
    if way == "netcdf":
        return xarray.open_dataset(where + "#mode=bytes")
    if way == "sftp":
        return xarray.open_dataset(SftpFile(where, sys.argv[4]), engine="h5netcdf")
    file = fsspec.open(where, block_size=BLOCK_BYTES, cache_type="readahead").open()
    return xarray.open_dataset(file, engine="h5netcdf")


if __name__ == "__main__":
    start = time.perf_counter()
    values = open_dataset(sys.argv[1], sys.argv[2])[sys.argv[3]][0].values
    print(time.perf_counter() - start, np.nansum(values, dtype="f8"))
