# The peers that `./run bench` measures beside Fluxscope. It installs them into .env/peers.
channels: [conda-forge]
dependencies:
  - cdo
  - parcels=3.1
  - ospray
  - netcdf4
  - numpy
  - xarray
  - dask
  - aiohttp
  - fsspec
  - h5netcdf
  - h5py
  - requests
  - zarr=2
  - paramiko
  - pandas
  - pyarrow
  - geopandas
  - gdal
  - libgdal-netcdf
